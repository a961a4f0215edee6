import json

from ecf_core.cli import main


def test_reading_flags_repeat_and_a_question_names_its_flag(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text("user,item,event,maker,hue\nu,a,peek,Acme,red\nu,b,swap,Zenith,blue\n")
    (tmp_path / "edits.csv").write_text("tag,becomes\nred,blue\n")
    command = ["check", "--interactions", "log.csv", "--format", "json"]
    assert main(command) == 1
    assert "--event-weights" in capsys.readouterr().err
    answers = "--event-weights peek=like --event-weights swap=0.5 --tags-column maker --tags-column hue"
    assert main([*command, *answers.split(), "--tag-edits", "edits.csv"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["likes"], found["tags"]) == (2, 3)

// A combobox whose options come from the server as one types. Streamlit's own only filters what it was sent.
const PAUSE_MS = 120;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

class Picker {
  constructor(parent, id) {
    this.box = make("input", { id, role: "combobox", autocomplete: "off", spellcheck: false });
    this.label = make("label", { htmlFor: id });
    this.list = make("div", { id: `${id}-list`, role: "listbox", popover: "manual", tabIndex: -1 });
    this.chips = make("span", { className: "chips" });
    this.clear = make(
      "button",
      { type: "button", onclick: () => this.send({ remove: this.data.chosen[0][0] }) },
      "×",
    );
    this.box.setAttribute("aria-controls", this.list.id);
    const field = make("div", { className: "field" }, this.chips, this.box, this.clear);
    parent.append(make("div", { className: "ecf-picker" }, this.label, field, this.list));
    Object.assign(this, { typed: "", active: 0, isOpen: false, takeFirst: false });

    this.box.onfocus = () => this.box.select();
    field.onclick = ({ target }) => {
      if (target.matches("button") || this.isOpen) return;
      this.box.focus();
      this.open();
    };
    this.box.onblur = () => this.close();
    this.box.oninput = () => this.open(this.box.value);
    this.box.onkeydown = (event) => this.press(event);
    this.list.onmousedown = (event) => event.preventDefault(); // the box keeps the focus
    this.place = () => {
      const { left, bottom, width } = field.getBoundingClientRect();
      const room = Math.max(innerHeight - bottom - 12, 120);
      const wide = Math.min(Math.max(width, 280), innerWidth - 16);
      const from = Math.min(left, innerWidth - 8 - wide);
      this.list.style.cssText = `left:${from}px;top:${bottom + 4}px;width:${wide}px;max-height:min(20rem,${room}px)`;
    };
  }

  update({ data, setStateValue, setTriggerValue }) {
    Object.assign(this, { data, setStateValue, setTriggerValue });
    this.label.textContent = data.label;
    this.box.placeholder = data.many && data.chosen.length ? "Add another" : data.placeholder;
    this.clear.hidden = data.many || !data.optional || !data.chosen.length;
    this.clear.ariaLabel = `Clear ${data.label}`;
    const chip = ([id, text]) =>
      make(
        "button",
        { type: "button", ariaLabel: `Remove ${text}`, onclick: () => this.send({ remove: id }) },
        `${text} ×`,
      );
    const chosen = JSON.stringify(data.chosen);
    if (data.many && chosen !== this.drawn) this.chips.replaceChildren(...data.chosen.map(chip));
    this.drawn = chosen;
    this.ask(); // this may have been the answer to an earlier text
    this.takeFirst && this.isAnswered() ? this.take(0) : this.draw();
  }

  isAnswered() {
    return this.data.typed === this.typed;
  }

  open(typed = "") {
    Object.assign(this, { typed, isOpen: true, active: 0, takeFirst: false });
    this.ask();
    this.draw();
  }

  ask() {
    clearTimeout(this.timer);
    if (this.isOpen && !this.isAnswered())
      this.timer = setTimeout(() => this.setStateValue("typed", this.typed), PAUSE_MS);
  }

  close() {
    clearTimeout(this.timer);
    Object.assign(this, { typed: "", isOpen: false, takeFirst: false });
    this.draw();
  }

  press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.isOpen) {
      this.active = Math.max(Math.min(this.active + step, this.data.options.length - 1), 0);
      this.draw();
      this.list.children[this.active].scrollIntoView({ block: "nearest" });
    } else if (step) this.open();
    else if (event.key === "Enter" && this.isOpen)
      this.isAnswered() ? this.take(this.active) : (this.takeFirst = true);
    else if (event.key === "Escape" && this.isOpen) this.close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  take(place) {
    const option = this.data.options[place];
    this.takeFirst = false;
    if (!option) return this.draw();
    if (!this.data.many) this.data = { ...this.data, chosen: [option] };
    this.send({ add: option[0] });
  }

  send(change) {
    this.close();
    this.box.focus();
    this.box.select();
    this.setTriggerValue("edit", change);
  }

  draw() {
    const { many, chosen, options } = this.data;
    const shown = many ? "" : (chosen[0]?.[1].split("\n")[0] ?? "");
    if (!this.isOpen && this.box.value !== shown) {
      this.box.value = shown;
      if (document.activeElement === this.box) this.box.select();
    }
    this.box.ariaExpanded = this.isOpen;
    this.list.ariaBusy = !this.isAnswered();
    const rows = options.map(([, text], place) => {
      const [name, ...notes] = text.split("\n");
      const row = { id: `${this.list.id}-${place}`, role: "option", onclick: () => this.take(place) };
      return make("div", row, name, ...notes.map((note) => make("div", { className: "ecf-faint" }, note)));
    });
    const listed = JSON.stringify(options);
    if (listed !== this.listed)
      this.list.replaceChildren(...(rows.length ? rows : [make("p", {}, "Nothing matches.")]));
    this.listed = listed;
    [...this.list.children].forEach((row, place) => (row.ariaSelected = place === this.active));
    this.box.setAttribute("aria-activedescendant", (this.isOpen && rows[this.active]?.id) || "");
    if (this.isOpen) this.place();
    if (this.list.isConnected) this.list.togglePopover(this.isOpen);
    (this.isOpen ? addEventListener : removeEventListener)("scroll", this.place, true);
  }
}

export default function (component) {
  const { parentElement, data } = component;
  (parentElement.picker ??= new Picker(parentElement, `picker-${data.name}`)).update(component);
  return () => parentElement.picker.close();
}

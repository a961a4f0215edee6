"""The ECF paper's own figures, as a reference. None was measured here, and its splits are not ours."""

from io import StringIO

import pandas as pd

PAPER = "Towards Explainable Collaborative Filtering with Taste Clusters Learning"
TABLES = {
    "Table 2": """
data,model,Recall@20,NDCG@20
Xbox,MF,0.5048,0.3268
Xbox,NCF,0.4746,0.2931
Xbox,CDAE,0.5192,0.3286
Xbox,LightGCN,0.4933,0.3261
Xbox,EFM,0.5070,0.3312
Xbox,AMCF,0.5036,0.3217
Xbox,ECF_single,0.4231,0.2331
Xbox,ECF,0.5922,0.3721
MovieLens,MF,0.1603,0.2416
MovieLens,NCF,0.1606,0.2406
MovieLens,CDAE,0.1627,0.2499
MovieLens,LightGCN,0.1854,0.2698
MovieLens,EFM,0.1702,0.2525
MovieLens,AMCF,0.1604,0.2405
MovieLens,ECF_single,0.1068,0.1501
MovieLens,ECF,0.2124,0.2903
Last-FM,MF,0.0658,0.0506
Last-FM,NCF,0.0618,0.0401
Last-FM,CDAE,0.0589,0.0534
Last-FM,LightGCN,0.0788,0.0675
Last-FM,EFM,0.0703,0.0549
Last-FM,AMCF,0.0675,0.0516
Last-FM,ECF_single,0.0467,0.0380
Last-FM,ECF,0.0851,0.0773""",
    "Table 3": """
data,model,Coverage,Utilisation,Silhouette,Informativeness,Overall
Xbox,ECF,0.8002,0.7052,0.2604,0.3162,1.7463
Xbox,TagCluster,0.9950,0.2878,-0.1788,0.1579,0.9262
Xbox,K-means,0.5710,0.3739,0.4286,0.0185,1.0563
Xbox,Random,0.5396,0.1450,-0.3614,0.0125,0.0000
MovieLens,ECF,0.7992,0.7778,0.1964,0.3131,1.5651
MovieLens,TagCluster,0.991,0.5259,-0.2573,0.1517,0.8898
MovieLens,K-means,0.6877,0.4478,0.3265,0.0168,0.9573
MovieLens,Random,0.5933,0.3672,-0.4452,0.0061,0.0000
Last-FM,ECF,0.7648,0.6259,0.1584,0.2996,1.5352
Last-FM,TagCluster,0.9880,0.3703,-0.2511,0.1206,0.9143
Last-FM,K-means,0.5667,0.4841,0.3197,0.0182,1.0752
Last-FM,Random,0.5385,0.2275,-0.4673,0.0148,0.0000""",
    "Table A1": """
data,model,Recall@5,Recall@10,NDCG@5,NDCG@10
Xbox,MF,0.2615,0.3686,0.2383,0.2824
Xbox,NCF,0.2372,0.3433,0.2065,0.2503
Xbox,CDAE,0.2604,0.3738,0.2346,0.2813
Xbox,LightGCN,0.2684,0.3625,0.2382,0.2837
Xbox,EFM,0.2647,0.3652,0.2368,0.2873
Xbox,AMCF,0.2601,0.3613,0.2355,0.2806
Xbox,MF-forest,0.2907,0.3983,0.2615,0.3159
Xbox,ECF_single,0.1714,0.2763,0.1423,0.1854
Xbox,ECF,0.2970,0.4299,0.2644,0.3193
MovieLens,MF,0.0601,0.0975,0.2738,0.2511
MovieLens,NCF,0.0594,0.0985,0.2701,0.2517
MovieLens,CDAE,0.0609,0.0946,0.2671,0.2534
MovieLens,LightGCN,0.0699,0.1163,0.2979,0.2752
MovieLens,EFM,0.0657,0.1027,0.2866,0.2635
MovieLens,AMCF,0.0603,0.0986,0.2719,0.2498
MovieLens,MF-forest,0.0787,0.1276,0.3122,0.2911
MovieLens,ECF_single,0.0352,0.0608,0.1584,0.1505
MovieLens,ECF,0.0788,0.1325,0.3183,0.2952
Last-FM,MF,0.0289,0.0446,0.0428,0.0443
Last-FM,NCF,0.0269,0.0456,0.0396,0.0383
Last-FM,CDAE,0.0286,0.0402,0.0431,0.0518
Last-FM,LightGCN,0.0398,0.0578,0.0605,0.0634
Last-FM,EFM,0.0319,0.0482,0.0471,0.0484
Last-FM,AMCF,0.0295,0.0488,0.0456,0.0457
Last-FM,MF-forest,0.0374,0.0548,0.0562,0.0594
Last-FM,ECF_single,0.0205,0.0315,0.0339,0.0345
Last-FM,ECF,0.0455,0.0635,0.0782,0.0749""",
    "Table A3": """
data,model,Recall@20,NDCG@20,Coverage,Utilisation,Silhouette,Informativeness,Overall
Last-FM,ECF,0.0851,0.0773,0.7648,0.6259,0.1584,0.2996,1.5352
Last-FM,ECF_LGN,0.0876,0.0792,0.7831,0.6430,0.1590,0.3042,1.5758""",
}


def published_table(table: str) -> pd.DataFrame:
    return pd.read_csv(StringIO(TABLES[table]))

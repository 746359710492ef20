"""The worked examples of the results page."""

from ui.design.experiment import released
from ui.shell import Example

# For each published data set, the entries that describe its experiment.
PUBLISHED = {
    "chem_reaction": {"factors": "Time: 80 to 90 min\nTemp: 170 to 180 °F", "model": "quadratic"},
    "filtration": {"factors": "\n".join(f"{name}: -1, 1" for name in "ABCD"), "model": "factorial"},
    "yarn": {
        "factors": "x1: 0 to 1\nx2: 0 to 1\nx3: 0 to 1",
        "model": "quadratic",
        "mixture": "x1,x2,x3",
    },
    "oats": {
        "factors": 'V: Victory, Golden.rain, Marvellous\nN: "0.0cwt", "0.2cwt", "0.4cwt", "0.6cwt"',
        "model": "interactions",
        "hard_to_change": "V",
    },
}
PASTED_FACTORS = "heat: 150 to 200\ntime: 10, 20, 40\ncatalyst: A, B"
PASTED = """run,heat,time,catalyst,response
1,200,10,A,68.9\n2,150,40,B,60.4\n3,175,20,A,71.8\n4,200,40,B,63.0\n5,150,10,A,52.7
6,175,10,B,62.1\n7,200,40,A,69.6\n8,150,20,B,53.9\n9,150,40,A,65.5\n10,200,10,B,63.4
11,175,40,A,74.3\n12,150,10,B,48.2"""

EXAMPLES = {
    "reaction": Example("A response surface: the yield of a reaction", {}),
    "curvature": Example("The same with too simple a model", {"model": "main"}),
    "filtration": Example("No run to spare: filtration rates", {"sheet.source": "filtration"}),
    "yarn": Example("A mixture: yarn from three polymers", {"sheet.source": "yarn"}),
    "oats": Example("A split plot: oats and nitrogen", {"sheet.source": "oats"}),
    "yields": Example("Twelve made-up yields", {"sheet.source": "paste"}),
    "prior": Example(
        "Made-up yields, with a prior and known noise",
        {"prior": "sd", "prior_sd": "20 4 4 4 2 2 2 4 4", "prior_mean": "60 0 0 0 0 0 0 0 0"}
        | {"sheet.source": "paste", "noise_sd": "1", "open": "next"},
    ),
}


def from_format_1(values: dict[str, str]) -> dict[str, str]:
    """The sheet was pasted unless a link said otherwise, and a prior was for a quadratic."""
    described = values.keys() & {"sheet.text", "factors", "prior"}
    implied = {"sheet.source": "paste"} if described else {}
    return (
        implied
        | ({"model": "quadratic"} if "prior" in values else {})
        | released.from_format_1(values)
    )

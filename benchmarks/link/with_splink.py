"""Deduplicates historical_50k with Splink 5, from CSV file to CSV file.

The rules follow Splink's example for this data. Of 0.5, 0.9 and 0.95, the threshold is its best.
"""

import sys

import pandas as pd
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink import comparison_library as compare


def start(column: str, characters: int) -> str:
    return f"substr({column}, 1, {characters})"


def deduplicate(source: str, output: str) -> None:
    people = pd.read_csv(source, dtype=str, keep_default_na=False, na_values=[""])
    people["full_name"] = people["first_name"] + " " + people["surname"]
    keys = [
        (start("first_name", 3), start("surname", 4)),
        (start("first_name", 2), start("surname", 2), start("dob", 4)),
        ("dob", "birth_place"),
        (start("postcode", 3), "dob"),
    ]
    for name in ("first_name", "surname"):
        keys += [(name, "dob"), (name, "postcode"), (name, start("postcode", 3))]
    settings = SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        blocking_rules_to_generate_predictions=[block_on(*key) for key in keys],
        comparisons=[
            compare.ForenameSurnameComparison(
                "first_name", "surname", forename_surname_concat_col_name="full_name"
            ),
            compare.DateOfBirthComparison("dob", input_is_string=True),
            compare.PostcodeComparison("postcode"),
            *(
                compare.ExactMatch(column).configure(term_frequency_adjustments=True)
                for column in ("birth_place", "occupation")
            ),
        ],
        retain_matching_columns=False,
    )

    linker = Linker(DuckDBAPI().register(people), settings)
    certain = [
        block_on("first_name", "surname", "dob"),
        block_on(start("first_name", 2), "surname", start("postcode", 2)),
        block_on("dob", "postcode"),
    ]
    linker.training.estimate_probability_two_random_records_match(certain, recall=0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e7, seed=1)
    for rule in (block_on("first_name", "surname"), block_on("dob")):
        linker.training.estimate_parameters_using_expectation_maximisation(
            rule, estimate_without_term_frequencies=True
        )
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(
        linker.inference.predict(), 0.95
    ).as_pandas_dataframe()
    clusters.rename(columns={"cluster_id": "cluster"})[["id", "cluster"]].to_csv(
        output, index=False
    )


if __name__ == "__main__":
    deduplicate(sys.argv[1], sys.argv[2])

// The numbers that tune linkage, by stage. Those of the levels stand in fields/kinds.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::linkage::detail::tuning {

// The host's threads.

/// A chunk of quick steps takes about 100 µs, beside which starting it costs nothing.
inline constexpr std::size_t items_per_chunk = 1 << 14;
/// Smaller arrays fill no huge page, and `new` is quicker for them.
inline constexpr std::size_t least_bulk_bytes = 1 << 21;
/// A hash table's slot is fetched this many items early, which about fills the queue of misses.
inline constexpr std::size_t slots_ahead = 12;

// Text.

/// A thread reads this many values at a time, so that joining their lists costs little.
inline constexpr std::size_t values_per_chunk = 1024;
/// From about this many characters on, merging the sorted characters of two strings takes less time
/// than meeting each block of one with all blocks of the other.
inline constexpr std::uint32_t long_string = 128;

/// Values that average more bytes are descriptions rather than names or titles. Their words are
/// many enough to do without 3-grams.
inline constexpr std::size_t longest_title = 100;
/// A text's vector ends after this many terms, which bounds the time of a cosine. A title has
/// fewer.
inline constexpr std::size_t most_terms = 200;
/// Terms are hashed to at least this many numbers, so that two short texts seldom collide.
inline constexpr std::size_t fewest_hashes = 1 << 16;
/// Numbers are what tells one model or edition from the next. From 1 to 1.3 products gain; beyond,
/// the track numbers and years within titles drown their words.
inline constexpr double weight_of_digits = 1.25;
/// The power on a term's inverse frequency. Below 1, a rare slip does not outweigh the rest of a
/// title. Results are level from 0.6 to 1.
inline constexpr double idf_power = 0.8;
/// An edit or two turn a shorter text into an unrelated one, which its neighbours would not show.
inline constexpr unsigned shortest_edited_text = 8;
/// The entries of the inverted index that all searches of a field may read, which takes a fraction
/// of a second, and that each may read however many texts there are.
inline constexpr std::size_t search_steps = 50'000'000, least_search_steps = 500;
/// The texts that a search measures in full. A larger crowd is plainly a crowd.
inline constexpr std::size_t neighbours = 32;
/// A thread's scratch is as large as the field, so it serves a chunk of at least so many texts, and
/// there are only enough chunks to keep 16 threads busy.
inline constexpr std::size_t texts_per_chunk = 256, search_chunks = 32;

// Frequencies.

/// A neighbour counts half towards a crowd for each this much that its cosine falls short. Results
/// are level from 0.025 to 0.05.
inline constexpr double cosine_half_width = 0.035;
/// A table gives the grade of smaller counts, which are nearly all, and a search that of the
/// others.
inline constexpr std::uint32_t tabled_counts = 1 << 16;
/// Smaller crowds count as none.
inline constexpr double least_crowd = 0.001;
/// What an edit takes from the cosine of a short text, and how far abbreviations lie above the
/// cosine that their level asks for. They only place those levels among the neighbours.
inline constexpr double cosine_per_edit = 0.2;
inline constexpr double cosine_above_abbreviated = 0.2;
/// A list without duplicates has next to no exact copies. One of variants has them for this share.
inline constexpr double least_copied = 0.05;
/// A text lies within another that has this share of its weight, which allows for a slip. Results
/// are level from 0.8 to 0.9.
inline constexpr double least_containment = 0.85;
/// Only a field of this many values can show that one is too common. Sexes and states cannot.
inline constexpr std::size_t varied_values = 100;
/// A stand-in is this many times as common as the first true value. Names and towns follow Zipf's
/// law, by which the first is only twice as common as the second. A field has up to so many.
inline constexpr unsigned stand_in_ratio = 8;
inline constexpr std::size_t most_stand_ins = 4;
/// More identical records than this are more than blocks usually hold. They are copies if chance
/// explains at most this share of them, which leaves room for fields that depend on each other.
inline constexpr std::size_t many_copies = 30;
inline constexpr double most_chance_copies = 0.01;

// Fields.

/// No name, date or number has more bytes, so longer cells are not normalised to recognise them.
inline constexpr std::size_t longest_folded = 1000;
/// Dates with typing errors fit no order of day and month, or the wrong one. So an order is ruled
/// out only if this many times more dates misfit it than the best.
inline constexpr std::size_t misfit_ratio = 4;
/// A date fits an order only up to this year; and one of eight bare digits only from that year on.
/// So 20210203 is not the year 203, and a code such as 12-11-4711 is no date.
inline constexpr int last_year = 2199, first_compact_year = 1600;
/// In a column of dates, whole numbers in this range are years rather than a spreadsheet's days.
inline constexpr int first_bare_year = 1000, last_bare_year = 2200;
/// Phone numbers are also compared by their last digits, which no prefix of a country or an area
/// changes.
inline constexpr std::size_t local_digits = 7;
/// A year of two digits is read as this or a later one, which suits dates of birth.
inline constexpr int first_short_year = 1930;
/// Values that average more bytes are prose. No name, address or title is that long.
inline constexpr std::size_t longest_identifier = 300;
/// The edits that stand in for Jaro-Winkler on prose. They fill the measure's narrowest band.
inline constexpr unsigned prose_edits = 32;
/// The values from which a column's kind is inferred. Their shares are right to about 1%.
inline constexpr std::size_t sampled_values = 2000;
/// Real columns have their share of mistakes and of other spellings. A column has a trait that only
/// some values need to show if this share does, and lacks one that all should if this share fails.
inline constexpr double telling_share = 0.3;
/// A phone number has up to 15 digits. In a column that is called so, 5 make an extension.
inline constexpr int most_phone_digits = 15, least_extension_digits = 5;
/// A code has at most this many words, and a street with its house number at least this many.
inline constexpr std::size_t code_words = 3;
/// Codes that average fewer characters have too few values to be ids.
inline constexpr double least_id_length = 5;
/// Values that average this many words are text rather than one name. The first number holds in a
/// column that is called a name, and the second in others.
inline constexpr double words_of_full_name = 1.5, words_of_text = 1.8;
/// Distinct whole numbers are row numbers if their range is less than this many times the rows. The
/// first holds if they rise, as they do after rows were deleted, and the second if they do not.
inline constexpr std::uint64_t sparsest_rising_count = 100, sparsest_shuffled_count = 2;
/// A column of words with no more distinct values is a category, such as a state or a title.
inline constexpr std::size_t most_categories = 50;
/// A sparse column is mostly a trait of one source. It is compared if one row in this many has a
/// value; or in the second number, if its name shows that it tells records apart.
inline constexpr std::size_t sparsest_column = 2, sparsest_known_column = 20;
/// More fields hardly add evidence, and mostly repeat each other.
inline constexpr std::size_t most_fields = 24;
/// Columns of two tables that differ in name are tried each against each, but only this many of a
/// table. That is ample for the fields, and keeps wide tables from taking quadratic time.
inline constexpr std::size_t most_unnamed_partners = 10 * most_fields;
/// A column is a part of another table's if that has this share of its words. Tables with half of
/// their entities in common reach it, and unrelated columns stay below 0.1. The words come from so
/// many rows, enough that rare ones such as postcodes recur.
inline constexpr double least_word_share = 0.4;
inline constexpr std::size_t rows_for_words = 50'000;
/// No one name is borne by more than one row in this many, so "Na" or "Nil" is then a missing
/// value.
inline constexpr std::size_t rarest_missing = 200;
/// Dates on no more days than three years have are those of events, and not of births.
inline constexpr std::size_t most_event_days = 1100;

// Blocking.

/// A text's block has its own records and those of the texts that have it among their nearest. With
/// five of those, a block has about 15 pairs.
inline constexpr std::size_t blocked_neighbours = 6;
/// The characters at either end of a value, of which a slip leaves one whole: half of a date, and
/// of a usual name.
inline constexpr unsigned end_length = 4;
/// Numbers share a key within bands of this many bits, or 19%. Five in six that differ by 3% do.
inline constexpr double number_band = 0.25;
/// What the budget can gain for large clusters of variants: a few seconds' work.
inline constexpr std::uint64_t most_variant_pairs = 8'000'000;
/// A record is blocked by this many of its rarest words, so that a copy may lose or misspell some.
inline constexpr std::size_t words_per_record = 4;
/// Automatic rules pair up this many fields, which makes 45 rules.
inline constexpr std::size_t paired_fields = 10;
/// Records that agree on this many of the most varied fields count as copies, for the budget.
inline constexpr std::size_t copy_fields = 3;
/// Any table may compare this many pairs, which takes a fraction of a second.
inline constexpr std::uint64_t free_pairs = 1'000'000;
/// And this many more for each record, beside one for each rule. The time stays linear.
inline constexpr std::uint64_t pairs_per_record = 20;
/// A rule finds more pairs where records come in more copies. That raises its allowance by at most
/// this factor, so that one huge cluster cannot make the time quadratic.
inline constexpr std::size_t most_copy_factor = 100;
/// One index in this many searches all blocks for its own. The others search between two of those.
inline constexpr std::uint32_t milestone_spacing = 32;
/// A team takes its shares in this many rounds, which evens out stretches that are slow to compare.
inline constexpr std::uint64_t team_rounds = 16;

// Ranks that share the records.

/// The records of a window, which takes about 1 KB for each, and so 16 MB. With fewer, its common
/// values would be fetched too often.
inline constexpr std::size_t window_records = 1 << 14, bytes_per_window_record = 1 << 10;
/// A pair takes 60 bytes while its round lasts, so with this many, pairs take what records do.
inline constexpr std::size_t most_pairs_per_window_record = 16;
/// The searches of a round fetch up to 10 KB each. A thread clears 8 MB of scratch for a chunk.
inline constexpr std::size_t texts_per_round = 1 << 12, texts_per_round_chunk = 1 << 10;
/// Blocks meet by their digests in this many passes, since all at once would be a rank's peak.
inline constexpr std::uint64_t digest_passes = 4;

// Comparing.

/// The pairs of a batch. On the host more would leave the cache, and a GPU is full with fewer.
inline constexpr std::uint64_t host_batch_pairs = 1 << 17, device_batch_pairs = 1 << 25;
/// The bytes of a batch on the host, where long strings need scratch for each pair.
inline constexpr std::uint64_t host_batch_bytes = 64 << 20;

// Training.

/// Nearly every match is in some small block. So this many first candidates, and a few for each
/// record, are counted in full, and the others are sampled.
inline constexpr std::uint64_t counted_pairs = 1 << 19, counted_pairs_per_record = 2;
/// The random pairs that give u. With these, a level that one pair in 1,000 has is right to 10%.
inline constexpr std::uint64_t random_pairs = 100'000, random_pairs_per_record = 2;
/// As many are counted in full where two tables are linked, since competition needs all of a
/// record's links. All pairs of a table are trained on only up to this number.
inline constexpr std::uint64_t contested_pairs = 1 << 22;
/// The pairs of EM's sample. A stratum then has over a thousand, and a step takes milliseconds.
inline constexpr double sampled_pairs = 50'000;
/// The likeliest candidates that training keeps for their links with each other: this many, and one
/// for each record, or where they compete the second number.
inline constexpr double hopeful_pairs = 100'000;
inline constexpr double contested_pairs_per_record = 4;
/// The outcomes of a sample are counted in at most this many chunks: four for each of 16 threads.
inline constexpr std::size_t most_tallies = 64;
/// Crowds within this factor are one to EM. That is a third of a bit.
inline constexpr double crowd_step = 1.3;
/// A step of EM sums the pairs in this many chunks, so that the sums do not depend on the threads.
inline constexpr std::size_t em_chunks = 16;
/// A class that is this many bits behind the best gets none of a pair.
inline constexpr float negligible_weight = 20;

// What EM believes before it sees any pair. These matter in small tables alone.

/// Matches for each record. It is only where EM starts.
inline constexpr double first_matches = 0.1;
/// The pseudo-count that crowds of texts start with. If it were large, strangers would keep all
/// pairs.
inline constexpr double first_text_smoothing = 0.03;
/// Beside one imagined match that is equal in a field: those at each close level, and at each
/// other.
inline constexpr double first_m_close = 0.1;
inline constexpr double first_m_loose = 0.02;
/// Jeffreys' prior for the number of matches, and of the further links of linked records.
inline constexpr double imagined_matches = 0.5;
/// Strangers that differ in a field, which make equal values tell in a table of two rows.
inline constexpr double imagined_strangers = 100;
/// Strangers at each other level. None was seen if there are up to about two, at 90% confidence.
inline constexpr double unseen_pairs = 2;
/// A class always keeps this many pairs, so that no prior reaches 0 or 1.
inline constexpr double least_class_pairs = 0.01;
/// However EM's priors add up, strangers keep one in this many of the pairs that are no matches.
inline constexpr double least_strangers = 100;

// Anchors.

/// From these on, two values are one that was typed twice. They are the usual bounds for names.
inline constexpr double close_similarity = 0.9;
inline constexpr double close_overlap = 0.7;
inline constexpr double close_cosine = 0.8;
/// From this cosine on, two titles share most of what is rare in them.
inline constexpr double matching_cosine = 0.5;
/// The shares of matches that reach a matching level of each anchor, and a close one. Households
/// stay far below both, and the dirtiest true matches well above. The second is for a lone anchor
/// within one table.
inline constexpr double least_matching = 0.6;
inline constexpr double least_lone_matching = 0.7;
inline constexpr double least_close = 0.15;
/// Matches that reach a part of those shares shrink by this power of it in each step. At 1, their
/// likelihood wins back as much.
inline constexpr double shrinking_power = 3;
/// The shares of matches that have some likeness: in a name or an address that no other anchor
/// backs, and in a date of birth. Without such a bound, "a match that differs there" fits a father
/// and son, or two shops at one address, as well as a rival does.
inline constexpr double least_related_name = 0.98;
inline constexpr double least_related_address = 0.9;
inline constexpr double least_related_birth = 0.97;
/// A field in which more pairs agree is a trait, such as a language, and no anchor.
inline constexpr double most_anchor_chance = 0.1;
/// A code is an entity's own if its crowd is at most this many times that of the best field.
inline constexpr double most_handle_crowd = 4;
/// Dates that span this many days are those of births. Few tables hold events of so many years.
inline constexpr std::int64_t least_span_of_births = 15 * 365;

// Rivals.

/// An anchor has twins of a few pairs, so many for each record and so many for each match. Few
/// people have a twin in the same table; but where one field alone names an entity, lookalikes are
/// common. The few outweigh a tiny table's one match, so that rows which lack the anchor stay
/// apart.
inline constexpr double least_twins = 2.5;
inline constexpr double twins_per_record = 0.0007;
inline constexpr double twins_per_match = 0.003;
inline constexpr double twins_per_lone_match = 0.25;
/// Twins are like matches in another field this often. At 0.9 results hardly differ.
inline constexpr double twin_likeness = 0.8;
/// Beside the twins that differ wholly in their anchor: those with another number, and those at
/// each other loose level.
inline constexpr double twins_by_number = 0.5;
inline constexpr double twins_by_level = 0.1;
/// A rival halves in each step once its pairs are this share of the matches. The range is narrow:
/// at 0.1 rivals keep some matches with slips, and at 0.3 two catalogues can lose their lookalikes.
/// Branches at other addresses are more common than moves, so that rival fades slowly.
inline constexpr double rival_damping = 0.2;
inline constexpr double address_damping = 0.02;
/// The share of a new rival's chances that follows the frequency of values. EM can move it either
/// way.
inline constexpr double first_frequency_share = 0.3;
/// A rival goes if links of these odds join more than this share of its pairs. For true rivals it
/// is near 0, and for matches with several mistakes above a half.
inline constexpr double sure_odds = 10;
inline constexpr double most_within_clusters = 0.2;
/// A rival of a lone title can be the tail of the matches only if the title differs wholly in less
/// than this share of its pairs. In true rivals it mostly does.
inline constexpr double tail_different = 0.35;
/// And if the matches look cut short: more than this share of them are close.
inline constexpr double tailless_close = 0.5;
/// And if with it they would nearly bear out the anchor. At 0.6 a few matches are swamped, and at
/// 0.7 they lose titles that are worded freely.
inline constexpr double least_matching_with_tail = 0.65;
/// A new rival takes about three steps to find its pairs. The last gets some more before its
/// review.
inline constexpr unsigned steps_per_rival = 3;
inline constexpr unsigned last_new_rival = 32;
inline constexpr unsigned steps_per_review = 10;
inline constexpr unsigned last_review = 40;
/// As many as those steps can add.
inline constexpr std::size_t rivals_per_anchor = 12;

// Competition.

/// The factor on a record's further links in one-to-one linking. It is not 0, so that of several
/// identical records the clustering still takes one.
inline constexpr double further_of_one_to_one = 1e-6;
/// The share of a table that may be taken as linked, which bounds the boost at 100 for each.
inline constexpr double most_linked = 0.99;
/// Weights beyond this are as certain.
inline constexpr float most_contested_weight = 50;
/// Messages cross two links in a round, and chains of rivalling links are short. Training passes
/// them on from step to step.
inline constexpr unsigned contest_rounds = 20;
inline constexpr unsigned contest_rounds_per_step = 3;
inline constexpr unsigned steps_per_contest = 2;

// Decisions.

/// A decided pair's weight, either way. It is beyond any that a threshold can ask for.
inline constexpr float decided_weight = 60;
/// Decisions correct the model where it gave their pairs at most this many bits either way, which
/// is 1% to 99%. People pick a surer pair because it is wrong, so it tells nothing of the rate of
/// errors.
inline constexpr double most_doubtful_weight = 7;
/// The standard deviation, in bits, of the correction to a level before any decision is seen. At 1,
/// a hundred decisions can overfit a single field.
inline constexpr double level_correction = 0.5;
/// Steps of Adagrad, after which corrections move by less than a hundredth of a bit.
inline constexpr unsigned correction_steps = 300;

// Where there is one field.

/// Equal values get these odds of being a match.
inline constexpr double odds_of_equals = 100;
/// The pairs of a level lie about this far above its cosine, and are at most this likely.
inline constexpr double cosine_above_level = 0.05;
inline constexpr double most_cosine_chance = 0.99;
/// A factor on that where no copies show the texts to be variants, which leaves them for review.
inline constexpr double unproven_variants = 0.45;
/// A pseudo-count beside which no crowd counts.
inline constexpr double no_adjustment = 1e15;

// Scoring and clustering.

/// Weights are added in steps of 2^-10 bit: far finer than they are known, and 256 fields of 1,000
/// bits each still fit in 32 bits.
inline constexpr int fraction_bits = 10;
/// What a link takes while it is kept and clustered, with room for vectors that grow by doubling.
inline constexpr std::uint64_t bytes_per_link = 128;
/// The default limit on links whatever the memory, which is 32 GB of them.
inline constexpr std::uint64_t most_links = 1 << 28;

// Judging a result.

/// A link of this many bits is wrong too seldom to count: once in 65,000.
inline constexpr double certain_weight = 16;
/// Links below this probability are worth a look, even where they join.
inline constexpr double least_sure_chance = 0.9;
/// The matches too unlike to be links at all, for each pair that is expected to be joined wrongly.
/// Both grow with the overlap of the weights of matches and others. On public data the error of the
/// recall is level from 1.5 to 3.
inline constexpr double unseen_per_false_pair = 2;
/// A result is trusted if both estimates reach the first, and unreliable if one is below the
/// second. On public data the true figures are then at least about 0.9, and mostly below 0.8.
inline constexpr double least_trusted = 0.93, least_usable = 0.75;
/// In tables without duplicates, lookalikes make up to this many joins for each record. A person
/// can check the second number of joins in a few minutes.
inline constexpr double most_chance_joins = 0.025;
inline constexpr std::size_t few_joins = 50;

} // namespace weft::linkage::detail::tuning

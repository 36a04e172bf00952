// The examples, run as a user runs them.
#include "../../examples/common/example.hpp"
#include "on_system.hpp"
#include "png_files.hpp"

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;
using rows = std::vector<std::string>;

ON_EACH_SYSTEM(on_system);

// info

TEST_P(on_system, info_describes_only_that_system) {
    const outcome result = run("weft-info --backend " + GetParam());
    const std::map<std::string, std::string> widths{
        {"cpu", "1"}, {"avx2", "8"}, {"cuda", "32"}, {"vulkan", "[0-9]+"}};
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.out.rfind("system: "), 0u);
    EXPECT_THAT(result.out, StartsWith("system: " + GetParam() + "\n"));
    EXPECT_THAT(result.out, ContainsRegex("lane_width +" + widths.at(GetParam()) + "\n"));
    EXPECT_THAT(result.out, ContainsRegex("global_memory_bytes +[1-9]"));
    EXPECT_THAT(result.out, EndsWith("sum of 1 to 1000: 500500\n" + checked));
}

TEST_F(sandbox, info_accounts_for_every_system) {
    const outcome result = run("WEFT_BACKEND=cpu weft-info");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, ContainsRegex("system: cuda\n|cuda is unavailable: [a-z]"));
    EXPECT_THAT(result.out, ContainsRegex("system: vulkan\n|vulkan is unavailable: [a-z]"));
    EXPECT_THAT(result.out, ContainsRegex("system: avx2\n|avx2 is unavailable: [a-z]"));
    EXPECT_THAT(result.out, HasSubstr("system: cpu\n"));
    EXPECT_THAT(result.out, EndsWith("default: cpu\n"));
}

// Files in a mount namespace of the test's own stand for those of both versions of cgroups.
TEST_F(sandbox, a_container_s_limits_count) {
    write("limits/cpu.max", "100000 100000\n");
    write("limits/cpu/cpu.cfs_quota_us", "100000\n");
    write("limits/cpu/cpu.cfs_period_us", "100000\n");
    write("limits/memory.max", "1000000000\n");
    write("limits/memory/memory.limit_in_bytes", "1000000000\n");
    const auto confined = [&](const std::string& command) {
        return run("unshare -rm sh -c 'mount --bind limits /sys/fs/cgroup && " + command + "'");
    };
    if (confined("true").status != 0) GTEST_SKIP() << "this user may not make a mount namespace";
    EXPECT_THAT(confined("weft-info --backend cpu").out,
                ContainsRegex("global_memory_bytes +1000000000\n"));
    EXPECT_THAT(
        confined("weft-people p.csv --rows 200 && weft-link p.csv --backend cpu --summary s")
            .status,
        0);
    EXPECT_THAT(read("s"), HasSubstr("\"threads\": 1,"));
}

// regression

TEST_P(on_system, regression_recovers_the_truth_within_its_errors) {
    std::istringstream table(report("weft-regression --rows 20001 --features 5 --seed 3"));
    std::string term;
    while (table >> term && term != "truth") {
    }
    int terms = 0;
    for (double estimate = 0, error = 0, truth = 0; table >> term >> estimate >> error >> truth;
         ++terms) {
        EXPECT_NEAR(estimate, truth, 4 * error) << term;
        EXPECT_NEAR(error, 0.025, 0.015) << term;
    }
    EXPECT_EQ(terms, 6);
}

TEST_P(on_system, regression_refuses_too_few_rows) {
    for (const char* const count : {"0", "3", "10"}) {
        const outcome result = run("weft-regression --backend " + GetParam() + " --rows " + count);
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.err, HasSubstr("too few rows for the features"));
    }
}

// collatz and fibonacci

TEST_P(on_system, collatz_summarises_its_numbers) {
    EXPECT_EQ(report("weft-collatz"),
              "numbers: 65535\noverflowed: 39384\nlongest: 577 steps, from 463842385\n");
    EXPECT_EQ(report("weft-collatz --count 1001 --seed 7"),
              "numbers: 1001\noverflowed: 598\nlongest: 442 steps, from 1772744504\n");
    EXPECT_EQ(report("weft-collatz --count 1"), "numbers: 1\noverflowed: 1\n");
    EXPECT_EQ(report("weft-collatz --count 0"), "numbers: 0\noverflowed: 0\n");
}

TEST_P(on_system, fibonacci_prints_the_known_numbers) {
    EXPECT_THAT(report("weft-fibonacci"), EndsWith("F(30) = 832040\nF(31) = 1346269\n"));
    EXPECT_EQ(report("weft-fibonacci --count 4"), "F(0) = 0\nF(1) = 1\nF(2) = 1\nF(3) = 2\n");
    EXPECT_THAT(report("weft-fibonacci --count 94"), EndsWith("F(93) = 12200160415121876738\n"));
    EXPECT_THAT(report("weft-fibonacci --count 010"), EndsWith("F(9) = 34\n"));
    EXPECT_EQ(report("weft-fibonacci --count 0"), "");
}

// bfs

TEST_P(on_system, bfs_searches_a_graph_with_hubs_and_lone_vertices) {
    EXPECT_THAT(report("weft-bfs --vertices 5000 --edges 9000 --seed 3"),
                StartsWith("vertices: 5000\nedges: 9000\nreached: 4166\n"));
    EXPECT_THAT(report("weft-bfs --edges 0"), EndsWith("reached: 1\ngreatest depth: 0\n"));
    expect_refusal("weft-bfs --vertices 0", "--vertices must be at least 1");
}

// mpi-sort

TEST_F(sandbox, mpi_sort_spreads_a_frequent_key_over_the_ranks) {
    EXPECT_THAT(run("weft-mpi-sort --keys 1000 --backend cpu").out,
                StartsWith("rank 0 on cpu has 1000 keys, from 0 to 4"));
    const std::string launcher = WEFT_LAUNCH;
    if (launcher.empty()) GTEST_SKIP() << "this build has no MPI";
    const outcome shared = run(launcher + " 4 weft-mpi-sort --keys 1000 --backend cpu");
    EXPECT_EQ(shared.status, 0);
    EXPECT_THAT(shared.out, HasSubstr("rank 1 on cpu has 250 keys, from 0 to 0\n"));
}

// query

TEST_P(on_system, query_totals_few_regions_many_and_none) {
    EXPECT_THAT(report("weft-query --orders 9000 --customers 700 --regions 3"),
                ContainsRegex("^regions: 3\nregion 0: [1-9][0-9]* orders, [1-9]"));
    EXPECT_THAT(report("weft-query --orders 50000 --customers 9000 --regions 4000000000"),
                ContainsRegex("^regions: [1-9][0-9]{3}\n"));
    EXPECT_EQ(report("weft-query --orders 100 --customers 10 --days 0"), "regions: 0\n");
    expect_refusal("weft-query --regions 0", "must be at least 1");
}

// bvh and nbody

TEST_P(on_system, bvh_draws_the_spheres_that_its_rays_hit) {
    const std::string out = report("weft-bvh out.png --spheres 1001 --width 61 --height 47");
    EXPECT_THAT(out, StartsWith("spheres: 1001\nrays: 2867\nchecked: 2867\nhits: "));
    const rows picture = draw_png(read("out.png"));
    ASSERT_EQ(picture.size(), 47u);
    EXPECT_EQ(picture.front(), std::string(61, '.'));
    const int hits = std::stoi(out.substr(out.rfind(' ')));
    EXPECT_NEAR(hits, 880, 2); // a ray may graze a sphere
}

TEST_P(on_system, bvh_takes_one_sphere_and_equal_morton_codes) {
    for (const std::string count : {"1", "2", "100000"})
        EXPECT_THAT(report("weft-bvh --width 24 --height 24 --seed 5 --spheres " + count),
                    ContainsRegex("checked: 576\nhits: [1-9]"));
}

TEST_F(sandbox, bvh_refuses_an_empty_scene_and_a_file_that_it_cannot_write) {
    expect_refusal("weft-bvh --spheres 0", "must be at least 1");
    expect_refusal("weft-bvh --height 0", "must be at least 1");
    expect_refusal("weft-bvh missing/out.png", "missing/out.png");
}

TEST_P(on_system, nbody_moves_bodies_that_fill_no_whole_tile) {
    EXPECT_THAT(report("weft-nbody --bodies 777 --steps 3 --seed 2"),
                ContainsRegex("^bodies: 777\nsteps: 3\nkinetic energy: [0.]*[1-9]"));
    EXPECT_THAT(report("weft-nbody --bodies 1"), StartsWith("bodies: 1\nsteps: 10\n"));
}

// shader

TEST_F(sandbox, shader_checks_three_shaders_against_the_portable_versions) {
    const outcome result = run("weft-shader");
    if (result.status == 127 || result.err.starts_with("weft-shader: vulkan is unavailable"))
        GTEST_SKIP() << result.err;
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    EXPECT_THAT(result.out, EndsWith("collatz, from GLSL source: 65535 numbers match\n"
                                     "fibonacci, from a SPIR-V file: 32 numbers match\n"
                                     "labelling, in three passes: 777 x 333 pixels match\n"));
    EXPECT_THAT(run("weft-shader --width 1 --height 5").out, EndsWith("1 x 5 pixels match\n"));
    expect_refusal("weft-shader --backend cpu", "shaders run on vulkan");
    expect_refusal("weft-shader --spirv missing.spv", "missing.spv: No such file");
}

// All of them

const rows commands = {"weft-info",
                       "weft-collatz",
                       "weft-fibonacci",
                       "weft-ccl",
                       "weft-wordcount /dev/null",
                       "weft-bfs --vertices 9 --edges 9",
                       "weft-query --orders 9 --customers 9",
                       "weft-bvh --spheres 9 --width 9 --height 9",
                       "weft-nbody --bodies 9"};

TEST_F(sandbox, all_give_help) {
    for (const std::string& command : commands) {
        const std::string program = command.substr(0, command.find(' '));
        const outcome result = run(program + " --help");
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.out, HasSubstr("Usage: " + program));
        EXPECT_THAT(result.out, HasSubstr("--backend"));
    }
}

TEST_F(sandbox, all_refuse_unknown_systems_and_options) {
    for (const std::string& command : commands) {
        expect_refusal(command + " --backend abacus", "no system named \"abacus\"");
        expect_refusal("WEFT_BACKEND=abacus " + command, "no system named \"abacus\"");
        expect_refusal(command + " --loudly", "--loudly");
    }
}

TEST_F(sandbox, all_fail_when_their_output_is_lost) {
    for (const std::string& command : commands)
        expect_refusal(command + " >/dev/full", "cannot write to standard output");
}

TEST(checking, a_mismatch_fails_the_program) {
    const auto body = [](example::command_line&) { example::check(1, 2); };
    std::string name = "example";
    char* arguments = name.data();
    EXPECT_EXIT(std::_Exit(example::command_line::run(1, &arguments, body)),
                testing::ExitedWithCode(1), "differs from a serial loop");
}

TEST_F(sandbox, numbers_are_whole_and_within_their_limits) {
    for (const std::string count : {"95", "-1", "3.5", "many", "99999999999999999999"})
        expect_refusal("weft-fibonacci --count " + count, "not a whole number from 0 to 94");
}

} // namespace

// Under mpirun, each rank reads a part of every file, and all outputs stay the same.
#include "fixture.hpp"

#include <filesystem>
#include <string>

namespace {

class link_ranks : public link_tool {
protected:
    void SetUp() override {
        if (launcher.empty()) GTEST_SKIP() << "this build has no MPI";
    }

    std::string command(int ranks, const std::string& arguments) const {
        return (ranks > 1 ? "timeout 200 " + launcher + ' ' + std::to_string(ranks) + ' ' : "") +
               "weft-link --backend cpu " + arguments;
    }

    /// All outputs. The report has the verdict, the counts, the accuracy and the warnings.
    std::string outputs(int ranks, const std::string& arguments) const {
        const outcome done =
            run(command(ranks, arguments + " --output c --with-columns --pairs p "
                                           "--report r --review v --merged g --save-model m"));
        EXPECT_EQ(done.status, 0) << done.err;
        EXPECT_EQ(done.err.find(" ranks in ") != std::string::npos, ranks > 1);
        return run("cat c p r v g m && rm c p r v g m").out;
    }

    /// One rank gives the message of a process alone, and no output appears.
    void expect_the_same_refusal(const std::string& arguments, const std::string& cause) const {
        const outcome alone = run(command(1, arguments + " --output c")),
                      shared = run(command(3, arguments + " --output c"));
        EXPECT_THAT(alone.err, HasSubstr(cause));
        EXPECT_EQ(shared.status, 1);
        EXPECT_THAT(shared.err, HasSubstr(alone.err));
        EXPECT_EQ(shared.err.find("weft-link: "), shared.err.rfind("weft-link: "));
        EXPECT_FALSE(std::filesystem::exists(folder / "c"));
    }

    const std::string launcher = WEFT_LAUNCH;
};

TEST_F(link_ranks, do_a_whole_job_alike) {
    generate(5000);
    ASSERT_EQ(
        run("head -4000 people.csv >may.csv && weft-link may.csv --id id --output may").status, 0);
    write("d.csv", "left_id,right_id,decision\n1,4999,match\n3,4,different\n");
    const std::string job = "people.csv --id id --truth truth.csv --previous may --decisions d.csv",
                      alone = outputs(1, job);
    for (const int ranks : {2, 5})
        EXPECT_TRUE(outputs(ranks, job) == alone) << ranks;
}

TEST_F(link_ranks, read_quoted_lines_joined_exports_and_gzip_across_their_cuts) {
    table first(people.begin(), people.begin() + 150), second(people.begin() + 149, people.end());
    second[0] = people[0];
    for (row& each : second)
        std::swap(each[surname], each[town]);
    first[90][address] = '"' + std::string(9000, '\n') + "1 Long Road\"";
    write("a.csv", "Customers\n" + as_csv(first) + as_csv(second) + "Total,,,,,,,\n");
    ASSERT_EQ(run("head -40 people.csv | gzip >b.gz; head -2 people.csv >tiny.csv").status, 0);
    EXPECT_TRUE(outputs(3, "a.csv b.gz") == outputs(1, "a.csv b.gz"));
    EXPECT_TRUE(outputs(5, "tiny.csv --field surname:name") ==
                outputs(1, "tiny.csv --field surname:name"));
}

TEST_F(link_ranks, stop_together_at_a_fault_that_one_meets) {
    table twice = people;
    twice.back()[id] = twice[1][id];
    write("twice.csv", as_csv(twice));
    expect_the_same_refusal("twice.csv --id id", "twice.csv:301: the id");
    write("short.csv", as_csv(people) + "1,2\n");
    expect_the_same_refusal("short.csv", "short.csv:302: the row has 2 cells");
    write("latin.csv", as_csv(people) + "1,Ren\xe9,,,,,,\n");
    expect_the_same_refusal("latin.csv", "latin.csv:302: this is not valid UTF-8");
    write("d.csv", "left_id,right_id,decision\n1,299,match\n299,1,different\n");
    expect_the_same_refusal("people.csv --decisions d.csv", "d.csv:3: this calls");
    expect_the_same_refusal("people.csv --pairs people.csv", "which this run also uses");
    EXPECT_THAT(run("mkfifo pipe; " + command(2, "pipe")).err, HasSubstr("pipe is a pipe"));
    EXPECT_THAT(run(command(2, "people.csv --output /dev/fd/5")).err,
                HasSubstr("give a file's name"));
}

TEST_F(link_ranks, name_the_rank_that_alone_lacks_a_file) {
    expect_the_same_refusal("absent.csv", "weft-link: cannot read absent.csv");
    const outcome done = run("mkdir other && timeout 200 " + launcher +
                             " 1 weft-link people.csv : -n 2 -wdir other weft-link people.csv");
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.err, HasSubstr("rank 1: cannot read people.csv"));
}

TEST_F(link_ranks, refuse_copies_of_a_file_that_differ) {
    write("d.csv", "left_id,right_id,decision\n1,299,match\n");
    ASSERT_EQ(run(command(1, "people.csv --save-model m.json --output c")).status, 0);
    const std::string job = "weft-link people.csv --backend cpu --decisions d.csv --model m.json",
                      both = " && timeout 200 " + launcher + " 1 " + job + " : -n 1 -wdir other " +
                             job;
    for (const auto& [file, edit] : {std::pair{"people.csv", "$s/[0-9]/x/"},
                                     {"d.csv", "s/299/298/"},
                                     {"m.json", "/prior/s/[1-9]/0/"}}) {
        const outcome done =
            run(std::string("mkdir -p other && cp people.csv d.csv m.json other && sed -i '") +
                edit + "' other/" + file + both);
        EXPECT_EQ(done.status, 1);
        EXPECT_THAT(done.err, HasSubstr(file + std::string(" is not the same file on all ranks")));
    }
}

} // namespace

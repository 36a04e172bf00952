// Where outputs go, and what an interrupted run leaves behind.
#include "fixture.hpp"

#include <csignal>
#include <string>

namespace {

TEST_F(link_tool, adds_to_a_file_that_the_shell_holds_open) {
    const std::string clusters = link("people.csv --pairs pairs.csv").out;
    run("ln -s /dev/stdout alias");
    for (const std::string flags : {"/dev/stdout >>log", "/dev/fd/5 5>>log", "alias >>log",
                                    "/proc/self/fd/1 >>log", "/dev/stdout | cat >>log"}) {
        write("log", "earlier\n");
        link("people.csv --truth truth.csv --output " + flags);
        EXPECT_EQ(read("log"), "earlier\n" + clusters) << flags;
    }
    write("log", "earlier\n");
    link("people.csv --output /dev/stderr 2>>log");
    EXPECT_THAT(read("log"), StartsWith("earlier\n" + clusters));
    EXPECT_EQ(
        run("echo a; weft-link people.csv --output /dev/stdout --pairs /dev/stdout; echo z").out,
        "a\n" + clusters + read("pairs.csv") + "z\n");
    EXPECT_EQ(
        run("mkfifo pipe; cat pipe & weft-link people.csv --output pipe >/dev/null; wait").out,
        clusters);
}

TEST_F(link_tool, writes_through_a_link_to_a_file_that_does_not_exist_yet) {
    run("ln -s target.csv link.csv");
    link("people.csv --output link.csv");
    EXPECT_EQ(read("target.csv"), link("people.csv").out);
}

TEST_F(link_tool, lets_no_output_destroy_an_input_or_another_output) {
    const std::string before = read("people.csv");
    expect_refusal("weft-link people.csv >>people.csv", "that would change people.csv");
    expect_refusal("weft-link people.csv --output /dev/fd/5 5>>people.csv", "change people.csv");
    expect_refusal("weft-link people.csv --pairs p.csv >p.csv", "would replace /dev/stdout");
    expect_refusal("weft-link people.csv --output /dev/stdin <truth.csv", "Bad file descriptor");
    expect_refusal("weft-link people.csv --output ''", "cannot write");
    expect_refusal("weft-people people.csv --truth ./people.csv", "would replace people.csv");
    EXPECT_EQ(read("people.csv"), before);
}

TEST_F(link_tool, leaves_no_draft_when_a_signal_ends_it) {
    write("out.csv", "earlier");
    // The pairs fill the pipe, so the run is still writing when its reader sends the signal.
    generate(6000, "--repeated 90");
    run("mkfifo pipe");
    const auto interrupt = [&](int signal, const std::string& disposition) {
        return run("(exec <pipe; head -c 1; kill -" + std::to_string(signal) +
                   " $(cat pid); cat) >/dev/null & sh -c 'echo $$ >pid; exec env " + disposition +
                   " weft-link people.csv --output out.csv --pairs pipe'; status=$?; wait; "
                   "exit $status")
            .status;
    };
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        EXPECT_EQ(interrupt(signal, "--default-signal"), 128 + signal);
    EXPECT_EQ(read("out.csv"), "earlier");
    EXPECT_EQ(interrupt(SIGHUP, "--ignore-signal=HUP"), 0);
    EXPECT_THAT(read("out.csv"), StartsWith("id,cluster\n"));

    for (const std::string disposition : {"--default-signal", "--ignore-signal=PIPE"})
        run("env " + disposition +
            " weft-link people.csv --output c.csv --pairs /dev/stdout | head -1");
    EXPECT_EQ(run("LC_ALL=C ls -A").out,
              "out.csv\npeople.csv\npid\npipe\nstderr\nstdout\ntruth.csv\n");
}

} // namespace

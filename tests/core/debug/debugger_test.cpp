#include "core/base/text.h"
#include "core/debug/debugger.h"
#include "core/source/shared_declarations.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <random>
#include <set>

using namespace kp;
using namespace kp::debug;
using namespace kp::test;

class DebuggerTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    const std::string m_source = readFile(repositoryFile("tests/core/debug/debugged.cu"), 1U << 16U);
    const fs::path m_file = m_box.write("debugged.cu", m_source);
    BuildFlow m_builds{m_box.environment()};
    RunRequest m_run;
    std::optional<Debugger> m_debugger;
    const LaunchSetup m_sum{.grid = "4", .block = "64", .arguments = {{"in", "arange(256)"}, {"out", "zeros(40)"}}};

    Debugger& open(const std::string& kernel, const LaunchSetup& setup, const BuildOptions& options = {}) {
        m_run = {.input = {Project::forSource(m_file)}, .device = simulatorInfo()};
        m_run.input.project.kernel = kernel;
        m_run.input.project.launches[kernel] = setup;
        m_run.input.project.build = options;
        buildAndPlan(m_builds, m_run, {});
        buildForDebugging(m_builds, m_run, {});
        return m_debugger.emplace(m_run, std::stop_token());
    }

    Debugger& debugger() { return m_debugger.value(); }

    SourceLine lineOf(const std::string& word) const {
        const std::string_view before = std::string_view(m_source).substr(0, m_source.find("// " + word + '\n'));
        return {m_file.string(), static_cast<int>(std::ranges::count(before, '\n')) + 1};
    }

    /// "adds 2/5": the line's word, the block and the thread.
    std::string place() {
        const DebugView view = debugger().view();
        const std::string_view line = splitLines(m_source).at(static_cast<std::size_t>(view.place.line) - 1);
        return fmt::format("{} {}/{}", contains(line, "// ") ? line.substr(line.find("// ") + 3) : trim(line),
                           view.thread.block.x, view.thread.thread.x);
    }

    /// What each go at the line set, parted by bars.
    std::string valuesOn(const std::string& word) {
        std::vector<std::string> goes;
        debugger().forEachStep([&](const PathStep& step) {
            if (step.place == lineOf(word) && !step.values.empty())
                goes.push_back(describeValues(step.values, 9));
        });
        return join(goes, " | ");
    }

    std::string goTo(const std::string& element) {
        const Debugger::Element parsed = debugger().parseElement(element);
        return debugger().goToElement(parsed.buffer, parsed.index, parsed.part, {});
    }

    std::string follow(const std::string& name) {
        for (const Input& input : debugger().view().inputs) {
            if (contains(input.value.name, name))
                return debugger().follow(input.value, {});
        }
        return "The line read no " + name;
    }

    VariableRow row(const std::string& name) {
        const std::vector<VariableRow> rows = debugger().view().variables;
        const auto found = std::ranges::find(rows, name, &VariableRow::name);
        return found != rows.end() ? *found : VariableRow();
    }

private Q_SLOTS:
    void variablesHaveTheirSourceNamesAndTypes_data() {
        QTest::addColumn<bool>("usesNvcc");
        QTest::newRow("NVRTC") << false;
        QTest::newRow("nvcc") << true;
    }

    void variablesHaveTheirSourceNamesAndTypes() {
        QFETCH(bool, usesNvcc);
        if (usesNvcc && !findToolkit().hasNvcc())
            QSKIP("This machine has no nvcc.");
        BuildOptions options;
        options.compiler = usesNvcc ? CompilerKind::Nvcc : options.compiler;
        open("types",
             {.grid = "2", .block = "32", .arguments = {{"in", "arange(64)"}, {"out", "zeros(64)"}, {"count", "5"}}},
             options);
        QCOMPARE(goTo("out[37]"), "This line wrote out[37].");
        QCOMPARE(place(), "stores 1/5");
        QCOMPARE(valuesOn("starts"), "count = 5");

        QCOMPARE(valuesOn("points"), "mine = in + 17");
        QCOMPARE(valuesOn("ranges"), "range.low = 37, range.high = 37.5");
        QCOMPARE(valuesOn("corners"), "corner.x = 1, corner.y = 2, corner.z = 37");
        QCOMPARE(valuesOn("narrows"), "narrow = 1.5");
        QCOMPARE(valuesOn("tests"), "isOdd = true");
        QCOMPARE(valuesOn("indexes"), "digits[1] = -1");
        QCOMPARE(valuesOn("bumps"), "count = 7");
        QCOMPARE(valuesOn("doubles"), "doubled = 75");
        QCOMPARE(valuesOn("recurses"), "product = 6");
        QCOMPARE(valuesOn("stores"), "out[37] = 151.5");
        QCOMPARE(row("mine").typeName, "const float*");
        QCOMPARE(row("i").values[31], "63");
        QCOMPARE(row("count").values[0], "7");

        debugger().run({{{lineOf("bottoms")}}}, Direction::Backward, {});
        std::vector<std::string> calls;
        for (const CallFrame& call : debugger().view().calls)
            calls.push_back(call.function);
        QCOMPARE(join(calls, " "), "factorial factorial factorial types");
        QCOMPARE(row("n").values[5], "1");
        debugger().step(StepKind::Out, Direction::Forward);
        QCOMPARE(row("n").values[5], "2");
        debugger().run({{{lineOf("doubles")}}}, Direction::Backward, {});
        KP_CONTAINS(debugger().view().calls.front().function, "twice<float>");
    }

    /// As `info locals` of cuda-gdb 13.0 gave them on an H100.
    void variablesEqualThoseOfCudaGdb() {
        const auto localsOf = [&](const std::vector<std::string>& names) {
            std::vector<std::string> values;
            for (const std::string& name : names)
                values.push_back(row(name).values[debugger().view().lane]);
            return join(values, " ");
        };
        open("types",
             {.grid = "1", .block = "32", .arguments = {{"in", "arange(256)"}, {"out", "zeros(256)"}, {"count", "5"}}});
        goTo("out[5]");
        QCOMPARE(localsOf({"range.low", "range.high", "digits[0]", "digits[1]", "digits[2]", "i", "isOdd", "large",
                           "product", "corner.z", "narrow", "count"}),
                 "5 5.5 7 8 -1 5 true 11 6 5 1.5 7");
        open("sum", m_sum).goToThread({}, {});
        debugger().run({{{lineOf("shuffles"), "t == 3 && reach == 8"}}}, Direction::Forward, {});
        QCOMPARE(localsOf({"other", "reach", "t", "value"}), "140 8 3 108");
    }

    void aPathLeavesOutWhatWasSkipped() {
        open("skips", {.grid = "1", .block = "1", .arguments = {{"out", "zeros(1)"}}}).goToThread({}, {});
        QCOMPARE(valuesOn("totals"), "total = 10 | total = 22");
    }

    void aValueIsFollowedToTheHost() {
        open("sum", m_sum);
        goTo("out[2]");
        QCOMPARE(place(), "ends 2/0");
        follow("value");
        QCOMPARE(place(), "adds 2/0");
        follow("other");
        QCOMPARE(place(), "shuffles 2/0");
        follow("lane 1");
        QCOMPARE(place(), "shuffles 2/1");
        follow("value");
        QCOMPARE(place(), "adds 2/1");
        debugger().run({{{lineOf("pairs")}}}, Direction::Backward, {});
        follow("tile[1][1]");
        QCOMPARE(place(), "fills 2/33");
        QCOMPARE(follow("in[161]"), "No thread of this run had written in[161]. The host filled in with arange(256).");
    }

    void anElementMayHaveNoWriter() {
        open("sum", m_sum);
        QCOMPARE(goTo("out[9]"), "No thread wrote out[9]. The host filled out with zeros(40).");
        QVERIFY(!debugger().hasPlace());
        KP_REFUSES(goTo("out[40]"), "40");
        KP_REFUSES(goTo("nothing[0]"), "nothing");
        KP_REFUSES(debugger().goToThread({0, {4, 0, 0}}, {}), "There is no block (4, 0, 0)");
    }

    void aValueIsFollowedToAnEarlierLaunch() {
        LaunchSetup chain = m_sum;
        chain.steps = {{.kernel = "spread", .grid = "1", .block = "32"}};
        open("sum", chain);
        goTo("out[7]");
        QCOMPARE(place(), "spreads 0/3");
        QCOMPARE(follow("out[3]"), "Launch 1 wrote out[3] here.");
        QCOMPARE(place(), "ends 3/0");
    }

    void aNaNLeadsToTheLineThatMadeIt() {
        open("nans", {.grid = "1", .block = "32", .arguments = {{"in", "arange(32)"}, {"out", "zeros(32)"}}});
        goTo("out[31]");
        QCOMPARE(debugger().followNotFinite({}), "The NaN in out[31] was made on this line.");
        QCOMPARE(place(), "divides 0/0");
    }

    void aPrintedLineLeadsToItsThread() {
        open("sum", m_sum).goToOutput("block 1 has 6112", 0, {});
        QCOMPARE(place(), "prints 1/0");
    }

    void aRaceLeadsToBothThreads() {
        open("races", {.grid = "3", .block = "64", .arguments = {{"out", "zeros(192)"}}});
        RunFlow runs(m_box.environment());
        m_run.simulation.checks = true;
        const Finding race = execute({m_builds, runs}, m_run).result.findings.at(0);
        std::set<std::string> places;
        for (const bool isOther : {false, true}) {
            debugger().goToFinding(race, isOther, {});
            places.insert(place());
            QCOMPARE(row("slot").values[debugger().view().lane], "5");
        }
        QCOMPARE(fmt::format("{}", fmt::join(places, ", ")), "races 0/5, races 2/40");
    }

    void breakpointsAndWatchpointsWorkBothWays() {
        open("sum", m_sum).goToThread({}, {});
        const StopRequests conditional{{{lineOf("adds"), "blockIdx.x % 2 == 1 && t == 3 && reach == 4"}}};
        for (const char* expected : {"adds 1/3", "adds 3/3"}) {
            debugger().run(conditional, Direction::Forward, {});
            QCOMPARE(place(), expected);
            QCOMPARE(row("reach").values[3], "4");
        }
        debugger().run(conditional, Direction::Backward, {});
        QCOMPARE(place(), "adds 1/3");
        KP_REFUSES(debugger().run({{{lineOf("adds"), "absent > 1"}}}, Direction::Forward, {}), "absent");

        debugger().run({{{lineOf("fills"), "tile[t / 32][t % 32] == 100"}}}, Direction::Forward, {});
        QCOMPARE(place(), "fills 1/36");
        debugger().step(StepKind::Out, Direction::Forward);

        debugger().run({{}, {debugger().parseWatchpoint("tile[1][7]")}}, Direction::Backward, {});
        QCOMPARE(place(), "fills 1/39");
        debugger().step(StepKind::Barrier, Direction::Forward);
        QCOMPARE(place(), "waits 1/39");
        debugger().run({{}, {debugger().parseWatchpoint("out[3]")}}, Direction::Forward, {});
        QCOMPARE(place(), "ends 3/0");
    }

    void theWarpAndSharedMemoryAreShown() {
        open("sum", m_sum).goToThread({0, {1, 0, 0}}, {});
        debugger().run({{{lineOf("pairs")}}}, Direction::Forward, {});
        const SharedView tile = debugger().view().shared.at(0);
        QCOMPARE(tile.shape, (std::vector<std::uint64_t>{2, 32}));
        QCOMPARE(tile.cells[33].text, "97");
        QVERIFY(tile.cells[33].now.isRead && !tile.cells[33].now.isWritten);
        QCOMPARE(row("value").values[2], "164");
        QCOMPARE(row("value").changed, ~0U);
        QCOMPARE(row("t").changed, 0U);
        debugger().run({{{lineOf("ends")}}}, Direction::Forward, {});
        QCOMPARE(debugger().view().activeLanes, 1U);
    }

    void sharedMemoryShowsWhatCopiesAndOtherBlocksWrote() {
        open("fetches", {.grid = "4", .block = "1", .arguments = {{"in", "arange(4)"}, {"out", "zeros(4)"}}});
        goTo("out[2]");
        QCOMPARE(place(), "joins 2/0");
        const SharedView tile = debugger().view().shared.at(0);
        QCOMPARE(tile.cells[3].text + ' ' + tile.cells[4].text + ' ' + tile.cells[5].text, "3 103 ");
        QCOMPARE(valuesOn("joins"), "out[2] = 106");
        QCOMPARE(valuesOn("meets"), "");
    }

    void aPlaceLooksTheSameHoweverItIsReached() {
        open("types",
             {.grid = "1", .block = "32", .arguments = {{"in", "arange(64)"}, {"out", "zeros(64)"}, {"count", "5"}}})
            .goToThread({}, {});
        std::mt19937 random(7);
        std::map<std::size_t, std::string> seen;
        for (int move = 0; move < 400; ++move) {
            debugger().step(static_cast<StepKind>(random() % 3),
                            random() % 3 == 0 ? Direction::Backward : Direction::Forward);
            if (random() % 8 == 0)
                debugger().goToStop(random() % debugger().view().stopCount);
            const DebugView view = debugger().view();
            std::string text;
            for (const VariableRow& variable : view.variables)
                text += fmt::format("{} = {}\n", variable.name, fmt::join(variable.values, " "));
            QCOMPARE(seen.try_emplace(view.stop, text).first->second, text);
        }
        QCOMPARE(seen.size(), debugger().view().stopCount);
    }

    void anotherResultOfTheDebugBuildIsTold() {
        open("unset", {.grid = "1", .block = "1", .arguments = {{"out", "zeros(2)"}}});
        goTo("out[1]");
        KP_CONTAINS(join(debugger().view().notes, " "), "The debug build computes another result");
        open("sum", m_sum);
        goTo("out[1]");
        QVERIFY(debugger().view().notes.empty());
    }

    void describingSharedVariablesKeepsTheLines() {
        QVERIFY(!withSharedDescribed("namespace a { __shared__ int all[4]; void f() { extern __shared__ int e[]; } }"));
        const std::string source = "void f() {\n  static __shared__ a::B<2> x[N],\n   y; // two\n}\n";
        const std::string described = withSharedDescribed(source).value_or("");
        KP_CONTAINS(described, "y; struct { a::B<2> x[N], y; }* __kernelpad_shared");
        QCOMPARE(std::ranges::count(described, '\n'), 4);
    }
};

KP_TEST(DebuggerTest)
#include "debugger_test.moc"

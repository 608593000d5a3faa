#include "core/base/limits.h"
#include "core/compile/build.h"
#include "core/project/history.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <thread>

using namespace kp;
using namespace kp::test;

class HistoryTest : public QObject {
    Q_OBJECT

    static std::int64_t add(History& history, const std::string& text, RunRecord record = {.sourcePath = "/p/k.cu"}) {
        return history.add(record, {Project::forSource(record.sourcePath), {{record.sourcePath, text}}});
    }

private Q_SLOTS:
    void formatOneOpensWhole() {
        const Sandbox box;
        fs::copy(repositoryFile("tests/samples/history-v1/history.sqlite"), box.folder() / "h");
        History history(box.folder() / "h");
        const std::vector<RunRecord> runs = history.list();
        QCOMPARE(runs.size(), 2U);
        QVERIFY(runs[0].id == 2 && runs[0].verdict == RunVerdict::Wrong && !runs[0].isPinned);
        KP_CONTAINS(runs[0].note, "The worst is y[3] = 9, where 6 is expected.");
        QVERIFY(runs[1].id == 1 && runs[1].verdict == RunVerdict::Right && runs[1].isPinned);
        QVERIFY(runs[1].kernel == "scale" && runs[1].shape == "(1), (4), 0" && runs[1].resources.registers > 0);
        QVERIFY(runs[1].timing.value_or(RecordedTime()).medianUs > 0);
        const RunInputs inputs = history.inputsOf(2);
        QCOMPARE(inputs.files.at(1).text, "#define FACTOR 3\n");
        QCOMPARE(inputs.project.launches.at("scale").check.expected.at(0).text, "2 * i");
        QVERIFY(!history.buildOf(1));
        QCOMPARE(add(history, "later"), 3);
    }

    void formatTwoOpensWhole() {
        const Sandbox box;
        fs::copy(repositoryFile("tests/samples/history-v2/history.sqlite"), box.folder() / "h");
        History history(box.folder() / "h");
        QCOMPARE(history.inputsOf(1).probedFiles.at(0).filename(), "flag.h");
        const Build build = fromCacheEntry({.payload = history.buildOf(1).value_or(Bytes())});
        QVERIFY(build.kernels.at(0).name == "scale" && contains(build.ptx, build.kernels.at(0).symbol));
        QVERIFY(!history.find(1).prediction);
        history.setPrediction(1, {"T4", "", 2.5, true});
        QCOMPARE(history.find(1).prediction.value_or(RecordedPrediction()).timeUs, 2.5);
    }

    void formatThreeOpensWhole() {
        const Sandbox box;
        fs::copy(repositoryFile("tests/samples/history-v3/history.sqlite"), box.folder() / "h");
        const RunRecord run = History(box.folder() / "h").find(1);
        const RecordedPrediction prediction = run.prediction.value_or(RecordedPrediction());
        QVERIFY(!run.timing && prediction.isTrusted && prediction.timeUs > 0);
        QCOMPARE(prediction.gpu + ' ' + prediction.sizes, "T4 n=1000000");
    }

    void aBuildLastsAsLongAsARunOfIt() {
        const Sandbox box;
        History history(box.folder() / "h");
        const Bytes shared{1, 0, 2};
        for (const Bytes& build : {shared, shared, Bytes{3}})
            history.add({.sourcePath = "/p/k.cu"}, {Project::forSource("/p/k.cu")}, build);
        history.setPinned(2, true);
        history.clear();
        QVERIFY(history.buildOf(2) == shared);
        QCOMPARE(Database(box.folder() / "h").integer("SELECT count(*) FROM builds"), 1);
    }

    void anyTextStaysAsItWas() {
        const Sandbox box;
        History history(box.folder() / "new/folder/h");
        const std::string odd("'); DROP TABLE runs; -- %s \0 \xFF é", 33);
        const fs::path source = "/p/it's \"k\".cu";
        const std::int64_t id = add(history, odd, {.sourcePath = source, .kernel = odd, .note = odd});
        QCOMPARE(history.list(source).at(0).note, odd);
        QCOMPARE(history.inputsOf(id).files.at(0).text, odd);
        QCOMPARE(history.inputsOf(id).project.sourcePath, source);
        KP_REFUSES(history.find(id + 1), "no run 2");
    }

    void isBoundedButKeepsWhatIsPinned() {
        const Sandbox box;
        History history(box.folder() / "h");
        history.setPinned(add(history, "pinned"), true);
        add(history, "another source", {.sourcePath = "/p/other.cu"});
        for (int run = 0; run < limits::historyRunsPerSource + 5; ++run)
            add(history, std::to_string(run));
        QCOMPARE(std::ssize(history.list("/p/k.cu")), limits::historyRunsPerSource + 1);
        KP_REFUSES(history.inputsOf(7), "no run 7");
        QCOMPARE(history.inputsOf(8).files.at(0).text, "5");
        QCOMPARE(history.clear("/p/k.cu"), limits::historyRunsPerSource);
        QCOMPARE(history.inputsOf(1).files.at(0).text, "pinned");
        QCOMPARE(history.list().size(), 2U);
    }

    void typingLeavesOneRun() {
        const Sandbox box;
        History history(box.folder() / "h");
        add(history, "asked for", {.time = 100, .sourcePath = "/p/k.cu"});
        for (const std::int64_t time : {101, 103, 110, 200})
            add(history, "typed", {.time = time, .sourcePath = "/p/k.cu", .isLive = true});
        std::vector<std::int64_t> times;
        std::ranges::transform(history.list(), std::back_inserter(times), &RunRecord::time);
        QCOMPARE(times, (std::vector<std::int64_t>{200, 110, 100}));
    }

    void aDamagedFileIsSetAsideAndALaterOneLeftAlone() {
        const Sandbox box;
        const std::string junk(5000, 'x');
        History history(box.write("h", junk));
        QCOMPARE(add(history, "first"), 1);
        QCOMPARE(box.read("h.damaged"), junk);

        Database(box.folder() / "later").runScript("PRAGMA user_version = 4");
        KP_REFUSES(History(box.folder() / "later"), "needs a later Kernelpad");
        QVERIFY(!fs::exists(box.folder() / "later.damaged"));
    }

    void severalWritersLoseNothing() {
        const Sandbox box;
        std::array<std::jthread, 4> writers;
        for (std::jthread& writer : writers) {
            writer = std::jthread([&] {
                for (int run = 0; run < 10; ++run) {
                    History history(box.folder() / "h");
                    add(history, "same");
                }
            });
        }
        writers = {};
        QCOMPARE(History(box.folder() / "h").list().size(), 40U);
    }
};

KP_TEST(HistoryTest)

#include "history_test.moc"

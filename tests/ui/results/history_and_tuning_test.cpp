#include "tests/support/checks.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/code/source_editor.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QTableView>

using namespace kp;
using namespace kp::test;

class HistoryAndTuningTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;
    std::optional<WindowDriver> m_user;

    int rowsOf(const char* table) { return m_user->widget<QTableView>(table).model()->rowCount(); }
    bool isOnGpu() { return m_user->window().machine().device().value().can.measureTime; }

    void sweep(const QString& lines) {
        m_user->pick("Tune");
        typeOver(m_user->widget("Sweeps"), lines);
        press(m_user->window(), "Start the sweep");
    }

private Q_SLOTS:
    void initTestCase() { prepareWidgets(); }

    void init() {
        m_box.emplace().write("k.cu", "#ifndef STEP\n#define STEP 1\n#endif\n__global__ void fill(int n, int* y) {\n   "
                                      " for (int i = threadIdx.x; i < n; i += STEP) y[i] = 2 * i;\n}\n");
        m_user.emplace(*m_box).open(
            m_box->write("k.kpad", "format = 1\nsource = 'k.cu'\n[launch.fill]\ngrid = '1'\nblock = '8'\narguments = "
                                   "{n = '4096', y = 'zeros(n)'}\n"));
    }

    void cleanup() { m_user.reset(); }

    void runsAreListedComparedAndRestored() {
        WindowDriver& user = *m_user;
        user.keys("F5");
        user.edit("2 * i", "3 * i");
        user.fill("n", "16");
        user.keys("F5");
        user.pick("History");
        const QAbstractItemModelTester tester(user.widget<QTableView>("Runs").model());
        QTRY_COMPARE(rowsOf("Runs"), 2);
        QCOMPARE(cellText(user.window(), "Runs", 0, 3) != "–", isOnGpu());
        press(user.window(), "Compare");
        QTRY_VERIFY(contains(visibleText(user.window()), "Run 1 → run 2"));
        press(user.window(), "All runs");

        clickCell(user.window(), "Runs", 1);
        press(user.window(), "Restore");
        QTRY_VERIFY(contains(user.workspace().source().text(), "2 * i"));
        QCOMPARE(*findText(user.workspace().project().launches.at("fill").arguments, "n"), "4096");
        press(user.window(), "Undo the restore");
        KP_CONTAINS(user.workspace().source().text(), "3 * i");
    }

    void anEarlierRunBecomesTheReferenceAndTheBaseline() {
        WindowDriver& user = *m_user;
        user.keys("F5");
        user.pick("History");
        QTRY_COMPARE(rowsOf("Runs"), 1);
        for (QAction* role : user.widget<QPushButton>("Use as").menu()->actions())
            role->trigger();
        user.edit("STEP 1", "STEP 8");
        user.keys("F5");
        QCOMPARE(user.reading("Verdict"),
                 "y equals run 1 in all 4,096 elements. The reference, run 1, ran with <<<(1), (8), 0>>>.");
        QCOMPARE(contains(user.reading("Speed-up"), "× faster"), isOnGpu());
        user.edit("STEP 8", "STEP 16");
        user.keys("F5");
        KP_CONTAINS(user.reading("Verdict"), "2,048 of 4,096 elements in y differ from run 1");
        QTRY_VERIFY(cellText(user.window(), "Runs", 0, 5).starts_with("wrong"));
    }

    void aSweepIsShownAppliedAndExported() {
        WindowDriver& user = *m_user;
        const QAbstractItemModelTester tester(user.widget<QTableView>("Candidates").model());
        sweep("STEP = 16, 8, 2\rn = 1024, 2048");
        user.waitUntilIdle();
        QTRY_VERIFY(contains(user.reading("Outcome of the sweep"), "4 right, 2 wrong"));
        QCOMPARE(contains(user.reading("Outcome of the sweep"), "Fastest: STEP=8 n=2048"), isOnGpu());
        QCOMPARE(cellText(user.window(), "Candidates", 2, 2), "wrong");
        choose(user.widget<QComboBox>("Sweep view"), "Scaling");
        QVERIFY(user.widget("Scaling plot").isVisible());
        choose(user.widget<QComboBox>("Sweep view"), "Table");

        if (!isOnGpu())
            clickCell(user.window(), "Candidates", 3);
        press(user.window(), isOnGpu() ? "Apply best" : "Apply selected");
        QCOMPARE(user.workspace().project().build.defines.at(0).toString(), "STEP=8");
        user.waitUntilIdle();
        answerDialogs({QString::fromStdString(m_box->folder() / "sweep.csv")});
        press(user.window(), "Export…");
        KP_CONTAINS(m_box->read("sweep.csv"), "\n16,2048,wrong,");
    }

    void aStoppedSweepKeepsItsResultsAndResumes() {
        WindowDriver& user = *m_user;
        sweep("STEP = 1..900");
        QTRY_VERIFY_WITH_TIMEOUT(rowsOf("Candidates") >= 2, patienceMilliseconds);
        press(user.window(), "Stop the sweep");
        QTRY_VERIFY_WITH_TIMEOUT(contains(user.reading("Outcome of the sweep"), "of 900 candidates"),
                                 patienceMilliseconds);
        typeOver(user.widget("Sweeps"), "STEP = 1, 2, 1000");
        press(user.window(), "Resume");
        QTRY_VERIFY_WITH_TIMEOUT(contains(user.reading("Outcome of the sweep"), "2 taken from an earlier sweep"),
                                 patienceMilliseconds);
    }

    void aBadSweepSaysWhy() {
        sweep("STPE = 1, 2");
        QTRY_VERIFY_WITH_TIMEOUT(contains(visibleText(m_user->window()), "Neither the source nor the launch uses STPE"),
                                 patienceMilliseconds);
        QCOMPARE(m_user->session().activity(), ui::Activity::Idle);
    }
};

KP_TEST(HistoryAndTuningTest)

#include "history_and_tuning_test.moc"

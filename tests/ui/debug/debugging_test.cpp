#include "tests/support/checks.h"
#include "tests/support/test_registry.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/code/debug_layer.h"
#include "ui/playground/debug/shared_picture.h"
#include "ui/playground/results/problem_list.h"

#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <QTabBar>
#include <QTableView>

using namespace kp;
using namespace kp::test;

class DebuggingTest : public QObject {
    Q_OBJECT

    static constexpr std::string_view sumSource = R"(__global__ void sum(const int* in, int* out) {
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[blockIdx.x * 64 + t];
    __syncthreads();
    for (int reach = 32; reach > 0; reach /= 2) {
        if (t < reach)
            tile[t] += tile[t + reach];
        __syncthreads(); // between rounds
    }
    if (t == 0)
        out[blockIdx.x] = tile[0], printf("block %d\n", blockIdx.x);
}
)";

    static void openSum(WindowDriver& user, const Sandbox& sandbox) {
        user.open(sandbox.write("sum.cu", sumSource));
        user.fill("Grid", "4");
        user.fill("Block", "64");
        user.fill("in", "arange(256)");
        user.fill("out", "zeros(4)");
    }

    /// Once the move in hand has ended.
    static std::string remarkOf(WindowDriver& user) {
        const ui::DebugSession& debugging = user.window().debugging();
        if (!QTest::qWaitFor([&] { return debugging.view() && !debugging.isBusy(); }, patienceMilliseconds))
            return "The debugger stands nowhere. " + user.banner("Run message");
        return user.reading("Debugger's remark");
    }

    static int inputRow(WindowDriver& user, const QString& text) {
        const QAbstractItemModel& inputs = *user.widget<QTableView>("This line read").model();
        return inputs.match(inputs.index(0, 0), Qt::DisplayRole, text).value(0).row();
    }

    static std::string after(WindowDriver& user, const QString& keys) {
        user.keys(keys);
        return remarkOf(user);
    }

private Q_SLOTS:
    void anElementLeadsToItsWriterAndOn() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openSum(user, sandbox);
        user.keys("F5");
        user.keys("Alt+2");
        clickCell(user.window(), "Buffer values", 0, 2);
        press(user.window(), "Why?");
        QCOMPARE(remarkOf(user), "After line 12 in thread 0 of block 2. This line wrote out[2].");
        QCOMPARE(user.editor().debugLayer().line(), 12);
        KP_CONTAINS(user.editor().debugLayer().valuesAt(12).toStdString(), "out[2] = 10208");
        QCOMPARE(cellText(user.window(), "Warp", 0, 31), "31");

        clickCell(user.window(), "This line read", inputRow(user, "tile[0] = 10208"));
        QCOMPARE(remarkOf(user), "After line 8 in thread 0 of block 2.");

        auto& grid = user.widget<ui::SharedPicture>("Shared memory");
        user.widget<QTabBar>("Debugger").setCurrentIndex(1);
        QTest::mouseClick(&grid, Qt::LeftButton, {}, grid.boxOf(0, 40).center().toPoint());
        QCOMPARE(remarkOf(user), "After line 4 in thread 40 of block 2.");

        user.edit("int t", "const int t");
        QVERIFY(!user.window().debugging().isActive());
        QCOMPARE(user.editor().debugLayer().line(), 0);
        press(user.window(), "Why?");
        KP_CONTAINS(user.banner("Run message"), "The source has changed since this run");
    }

    void keysStepBothWays() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openSum(user, sandbox);
        QCOMPARE(after(user, "Ctrl+F5"), "After line 1 in thread 0 of block 0.");
        QCOMPARE(after(user, "F10"), "After line 3 in thread 0 of block 0.");
        QCOMPARE(after(user, "Alt+."), "After line 5 in thread 0 of block 0.");
        QCOMPARE(after(user, "Shift+F10"), "After line 4 in thread 0 of block 0.");
        user.widget<QSpinBox>("Block x").setValue(3);
        QCOMPARE(remarkOf(user), "After line 4 in thread 0 of block 3.");
        clickCell(user.window(), "Warp", 0, 2);
        QCOMPARE(remarkOf(user), "After line 4 in thread 2 of block 3.");
        QTest::keyClick(&user.widget<QSlider>("Position in the thread"), Qt::Key_End);
        QCOMPARE(remarkOf(user), "After line 13 in thread 2 of block 3.");

        user.editor().goTo(8, 0);
        user.keys("Shift+F9");
        QCOMPARE(after(user, "Alt+Shift+Return"), "After line 8 in thread 2 of block 3.");
        KP_CONTAINS(user.editor().debugLayer().valuesAt(6).toStdString(), "reach = 4");
        user.keys("Shift+F9");
        user.fill("Watch an element", "out[1]");
        QTest::keyClick(&user.widget<QLineEdit>("Watch an element"), Qt::Key_Return);
        remarkOf(user);
        KP_CONTAINS(after(user, "Alt+Shift+Return"), "After line 12 in thread 0 of block 1.");

        user.keys("Ctrl+F6");
        QVERIFY(user.widget("Grid").isVisible());
        user.editor().debugLayer().setCondition(8, "blockIdx.x == 2 && t == 9 && reach == 16");
        user.edit("    int t", "\n    int t");
        KP_CONTAINS(after(user, "Ctrl+F5"), "After line 9 in thread 9 of block 2.");
    }

    void aPrintedLineLeadsToItsThread() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openSum(user, sandbox);
        user.keys("F5");
        user.widget<QsciScintilla>("Kernel output").setCursorPosition(3, 0);
        press(user.window(), "Debug this line of output");
        QCOMPARE(remarkOf(user), "After line 12 in thread 0 of block 3. This line printed it.");
    }

    void aRaceShowsItsTwoThreads() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        openSum(user, sandbox);
        user.edit("__syncthreads(); // between rounds", "");
        user.keys("F6");
        auto& list = user.widget<ui::ProblemList>("Findings");
        QTRY_VERIFY(list.visualRect(list.model()->index(0, 0)).isValid());
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.debugLinkOf(list.model()->index(0, 0)).center());
        KP_CONTAINS(remarkOf(user), "Race in shared memory");
        QVERIFY(user.widget("Race").isVisible());
        QCOMPARE(cellText(user.window(), "Race", 0, 1), "sum.cu:8");
        const unsigned first = user.window().debugging().view()->threadNumber();
        clickCell(user.window(), "Race", 0, 1);
        remarkOf(user);
        QVERIFY(user.window().debugging().view()->threadNumber() != first);
    }

    void aProgramsFindingOpensItsLaunch() {
        if (!findToolkit().hasNvcc())
            QSKIP("A whole program needs nvcc, which this machine lacks.");
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("mean.cu", R"(__global__ void count(int* n) { n[threadIdx.x] = threadIdx.x ^ 5; }
__global__ void mean(const int* n, int* out) {
    out[threadIdx.x] = 100 / n[threadIdx.x];
}
int main() {
    int *n, *out;
    cudaMalloc(&n, 32);
    cudaMalloc(&out, 32);
    count<<<1, 8>>>(n);
    mean<<<1, 8>>>(n, out);
})"));
        user.workspace().setFolderTrusted(true);
        user.keys("F6");
        auto& list = user.widget<ui::ProblemList>("Program problems");
        list.setCurrentIndex(list.model()->index(0, 0));
        QTest::keyClick(&list, Qt::Key_Return, Qt::ShiftModifier);
        KP_CONTAINS(remarkOf(user), "After line 3 in thread 5 of block 0.");
        clickCell(user.window(), "This line read", inputRow(user, "n[5] = 0"));
        KP_CONTAINS(remarkOf(user), "count");
    }
};

KP_TEST(DebuggingTest)
#include "debugging_test.moc"

#include "tests/ui/window_driver.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/widgets/expression_field.h"

using namespace kp;
using namespace kp::test;

namespace {

int entriesOnDisk(const Sandbox& sandbox) {
    const std::string listing = sandbox.kpad({"cache", "list", "--json"}).output;
    return static_cast<int>(QString::fromStdString(listing).count("\"state\""));
}

} // namespace

class LiveTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anOlderProjectRunsItsKernelAmidDimmedHostCode() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.openKernelOf(sandbox.write("my program é.cu", programSource));
        QVERIFY(user.editor().isDimmed(1) && !user.editor().isDimmed(2) && user.editor().isDimmed(6));
        KP_CONTAINS(visibleText(user.window()), "Host code is dimmed");
        QCOMPARE(user.widget<ui::ExpressionField>("Block").guess(), "64");
        user.keys("F5");
        QCOMPARE(firstValue(user), 7);
        user.edit("fill<7><<<1, 64", "fill<8><<<1, 32");
        user.waitUntilSettled();
        QCOMPARE(user.session().kernel()->name, "fill<8>");
        QCOMPARE(user.widget<ui::ExpressionField>("Block").guess(), "32");
    }

    void aFindingOffersTheFieldThatWasGuessed() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        sandbox.write("paint.h", "__global__ void paint(int* p) { *p = 1; }");
        user.openKernelOf(sandbox.write("k.cu",
                                        "#include \"paint.h\"\n__global__ void k(int* x) { x[threadIdx.x + 1] = 1; }\n"
                                        "void go(int* x) { k<<<1, 32>>>(x); }\nint main() {}"));
        QCOMPARE(user.session().kernel()->name, "k");
        KP_CONTAINS(visibleText(user.window()), "\nguess\n");
        KP_CONTAINS(visibleText(user.window()), "\nsource\n");
        user.keys("F6");
        QCOMPARE(user.banner("Guesses"), "This may rest on a guess: x and n.");

        press(user.window(), "Set x");
        QCOMPARE(user.window().focusWidget(), &user.widget<ui::ExpressionField>("x"));
        user.fill("x", "zeros(32)");
        user.keys("F6");
        QVERIFY(user.banner("Guesses").empty() && user.session().findings().size() == 1);
    }

    void draftsStayOffTheDiskUntilSaved() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.openKernelOf(sandbox.write("k.cu", programSource));
        for (const char* factor : {"2", "3", "4"}) {
            user.edit("N; }", fmt::format("{} * N; }}", factor));
            user.waitUntilSettled();
            QCOMPARE(user.session().build()->source, user.editor().contents());
        }
        QCOMPARE(entriesOnDisk(sandbox), 1);
        user.keys("Ctrl+S");
        user.waitUntilSettled();
        QCOMPARE(entriesOnDisk(sandbox), 2);
    }

    void theLastGoodResultOutlivesAMistake() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.openKernelOf(sandbox.write("k.cu", programSource));
        user.pick("Live: Run While Typing");
        user.waitUntilSettled();
        const std::string good = user.session().build()->id;
        user.edit("= N;", "= N + nope;");
        user.waitUntilSettled();
        KP_CONTAINS(annotationOf(user.editor(), 1).toStdString(), "nope");
        QCOMPARE(user.session().build()->id, good);
        QCOMPARE(firstValue(user), 7);
        QVERIFY(user.editor().hasFocus());
        user.edit("nope", "1");
        user.waitUntilSettled();
        QCOMPARE(firstValue(user), 8);
        QCOMPARE(annotationOf(user.editor(), 1), "");
    }

    void aNewerEditEndsAnEndlessRun() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.openKernelOf(sandbox.write("k.cu", programSource));
        user.pick("Live: Run While Typing");
        user.edit("= N;", "= N; while (true) atomicAdd(out, 1);");
        QTRY_VERIFY_WITH_TIMEOUT(user.window().live().slowActivity() == ui::Activity::Running, patienceMilliseconds);
        user.edit("while (true)", "if (threadIdx.x == 0)");
        user.waitUntilSettled();
        QVERIFY(user.session().findings().empty());
        QCOMPARE(firstValue(user), 8);
    }

    void nothingIsCompiledWhileItIsOff() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.openKernelOf(sandbox.write("k.cu", programSource));
        user.pick("Live: Off");
        user.edit("= N;", "= 0;");
        user.waitUntilSettled();
        QCOMPARE(user.session().build()->source, programSource);
        QCOMPARE(user.settings().values().live, ui::LiveChoice::Off);
    }

    void openFieldsAreFilledInTheForm() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(
            sandbox.write("k.cu", "template <typename T, int N = 2> __global__ void k(T* out) { *out = N * TILE; }\n"));
        user.fill("T of k", "int");
        user.waitUntilSettled();
        KP_CONTAINS(visibleText(user.widget("Open fields")), "The source needs these macros");
        user.fill("Macro TILE", "16");
        user.waitUntilSettled();
        QCOMPARE(user.session().kernel()->name, "k<int, 2>");
        user.keys("F5");
        QCOMPARE(firstValue(user), 32);
        QVERIFY(user.workspace().project().build.instances == std::vector<std::string>{"k<int>"});
    }

    void nvccIsOfferedForThrust() {
        if (!findToolkit().hasNvcc())
            QSKIP("This test needs nvcc, which comes with the CUDA Toolkit.");
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("k.cu",
                                "#include <thrust/fill.h>\n#include <thrust/execution_policy.h>\n"
                                "__global__ void k(int* out) { thrust::fill(thrust::seq, out, out + 2, 5); }\n"));
        press(user.window(), "Compile with nvcc");
        user.waitUntilSettled();
        QVERIFY(user.widget("Needs nvcc").isHidden());
        QCOMPARE(user.session().kernel()->name, "k");
        user.keys("F5");
        QCOMPARE(firstValue(user), 5);
    }

    void aPastedProgramCompilesAndIsSavedAsItCame() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        const QString pasted =
            QString::fromStdString(replaceAll(replaceAll(programSource, "\n", "\r\n"), " ", "\u00A0"));
        const std::string bytes =
            "\xff\xfe" + std::string(reinterpret_cast<const char*>(pasted.utf16()), 2 * pasted.size());
        user.openKernelOf(sandbox.write("k.cu", bytes));
        QCOMPARE(user.session().kernel()->name, "fill<7>");
        user.edit("7", "9");
        user.keys("Ctrl+S");
        QCOMPARE(sandbox.read("k.cu"), replaceAll(bytes, "7", "9"));
    }
};

KP_TEST(LiveTest)
#include "live_test.moc"

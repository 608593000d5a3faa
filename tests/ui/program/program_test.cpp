#include "core/base/text.h"
#include "core/program/confinement.h"
#include "core/program/gpu_models.h"
#include "core/project/project_file.h"
#include "tests/support/sample_binaries.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/code/heat_margin.h"

#include <QComboBox>
#include <QLineEdit>
#include <QTabBar>
#include <QTableView>

#include <csignal>

using namespace kp;
using namespace kp::test;

namespace {

/// Its first argument says what it does, so that one build serves many tests.
constexpr std::string_view errandsSource = R"(#include <cstdio>
#include <string>
#include <unistd.h>
__global__ void fill(int* out, int value) { out[threadIdx.x] = value + threadIdx.x; }
__global__ void spin(int* turns) { while (blockIdx.x > 0) atomicAdd(turns, 1); }
__global__ void race(int* out) { out[0] = threadIdx.x; }
int main(int argc, char** argv) {
    std::string errand = argc > 1 ? argv[1] : "";
    int *data, value = 7, last = 0;
    cudaMalloc(&data, 32 * sizeof(int));
    cudaMemset(data, 0, 32 * sizeof(int));
    if (errand == "ask") {
        printf("Value? ");
        for (int each; scanf("%d", &each) == 1; printf("Sum %d\n", value)) value += each;
    }
    if (errand == "write") {
        FILE* file = fopen("out.txt", "w");
        fputs("written", file);
        fclose(file);
    }
    if (errand == "flood")
        for (int line = 0; line < 600000; ++line) printf("line %d\n", line);
    if (errand == "spin") {
        printf("%d\n", getpid()), cudaMemset(data, 0, 999);
        spin<<<2, 1>>>(data);
        cudaDeviceSynchronize();
    }
    if (errand == "race") race<<<1, 32>>>(data);
    if (errand == "overrun") fill<<<1, 64>>>(data, 0);
    if (errand == "name") {
        cudaDeviceProp properties;
        cudaGetDeviceProperties(&properties, 0);
        puts(properties.name);
    }
    fill<<<1, 32>>>(data, value);
    cudaMemcpy(&last, data + 31, sizeof(int), cudaMemcpyDeviceToHost);
    printf("Last %d\n", last);
    if (argc > 2) fprintf(stderr, "<%s>\n", argv[2]);
    return argc > 2 ? 3 : 0;
}
)";

std::string programTab(WindowDriver& user) {
    const QTabBar& tabs = user.widget<QTabBar>("Program results");
    return tabs.tabText(tabs.currentIndex()).toStdString();
}

std::string programOutput(WindowDriver& user) {
    return user.textOf("Program output");
}

void runErrand(WindowDriver& user, const QString& arguments, const QString& key = "F5") {
    user.fill("Program arguments", arguments);
    user.keys(key);
    QCOMPARE(user.banner("Run message"), "");
}

void awaitOutput(WindowDriver& user, std::string_view text) {
    QTRY_VERIFY2_WITH_TIMEOUT(contains(programOutput(user), text), programOutput(user).c_str(), patienceMilliseconds);
}

} // namespace

class ProgramInWindowTest : public QObject {
    Q_OBJECT

    /// The tests share a cache, since nvcc takes seconds. Each has settings of its own.
    Environment sharingCache(const Sandbox& own) const {
        Environment environment = own.environment();
        environment.cacheRoot = m_shared.cacheRoot();
        return environment;
    }

    std::unique_ptr<WindowDriver> openErrands(const Sandbox& own) {
        auto user = std::make_unique<WindowDriver>(own, sharingCache(own));
        user->open(m_shared.write("errands.cu", errandsSource));
        choose(user->widget<QComboBox>("Device"), "CPU simulator");
        return user;
    }

    Sandbox m_shared;

private Q_SLOTS:
    void initTestCase() {
        if (!findToolkit().hasNvcc())
            QSKIP("A whole program needs nvcc, which this machine lacks.");
        if (const std::optional<std::string> problem = whyNoSandbox())
            QSKIP(problem->c_str());
        // The first build is of the runtime too, and on a busy machine would outlast the window driver's patience.
        const ProcessOutcome first =
            m_shared.kpad({"exec", m_shared.write("errands.cu", errandsSource), "--device", "cpu"});
        QCOMPARE(first.output, "Last 38\n");
    }

    void runMeansTheProgram() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        QCOMPARE(user->widget<QComboBox>("What to run").currentText(), "The program");
        QVERIFY(!user->program().lastRun() && !user->editor().isDimmed(8));
        user->keys("F5");
        QCOMPARE(programOutput(*user), "Last 38\n");
        QCOMPARE(user->reading("Program verdict"), "Exited with status 0.");
        const auto cell = [&](int row, int column) {
            return cellText(user->window(), "Launches and copies", row, column);
        };
        QCOMPARE(cell(1, 1) + "; " + cell(1, 2) + "; " + cell(1, 3), "fill; <<<1, 32>>>; 35");
        KP_CONTAINS(cell(2, 1), "to host");
        QVERIFY(user->widget<QTableView>("Launches and copies").isColumnHidden(4));

        runErrand(*user, "none 'two words'");
        QCOMPARE(programOutput(*user), "Last 38\n<two words>\n");
        QCOMPARE(user->reading("Program verdict"), "Exited with status 3.");
        user->fill("Program arguments", "'open");
        QVERIFY(user->program().isOutdated() && !user->widget("Open launch").isEnabled());
        user->keys("F5");
        KP_CONTAINS(user->banner("Run message"), "never closed");
    }

    void itsMachineCodeIsFollowed() {
        KP_SKIP_WITHOUT_NVDISASM();
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        user->keys("F7");
        QCOMPARE(user->program().lastRun().value().profile.value().code, CountedCode::Sass);
    }

    void theChoiceOfAKernelOrTheProgramIsSaved() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        user->fill("Program arguments", "a \"b\"");
        const fs::path project = sandbox.folder() / "errands.kpad";
        user->workspace().saveProjectAs(project);
        user->open(project);
        QVERIFY(user->workspace().runsProgram());
        QCOMPARE(user->widget<QLineEdit>("Program arguments").text(), "a \"b\"");

        choose(user->widget<QComboBox>("What to run"), "fill");
        QVERIFY(user->editor().isDimmed(8) && !user->widget("Program results").isVisible());
        user->keys("F5");
        QVERIFY(user->session().lastRun() && !user->program().lastRun());
        user->keys("Ctrl+S");
        QVERIFY(!openProject(project).program.isChosen);
        choose(user->widget<QComboBox>("What to run"), "The program");
        QVERIFY(!user->editor().isDimmed(8));
    }

    void aLaunchOpensWithTheInputThatWasTyped() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        user->fill("Program arguments", "ask");
        user->keysWithoutWaiting("F5");
        awaitOutput(*user, "Value? ");
        QWidget& input = user->widget("Program input");
        QTRY_VERIFY(input.hasFocus());
        QTest::keyClicks(&input, "100");
        QTest::keyClick(&input, Qt::Key_Return);
        awaitOutput(*user, "Sum 107\n");
        QTest::keyClick(&input, Qt::Key_D, Qt::ControlModifier);
        user->waitUntilIdle();
        QCOMPARE(programOutput(*user), "Value? 100\nSum 107\nLast 138\n");

        clickCell(user->window(), "Launches and copies", 0);
        QVERIFY(!user->widget("Open launch").isEnabled());
        clickCell(user->window(), "Launches and copies", 1);
        press(user->window(), "Open launch");
        user->waitUntilIdle();
        QCOMPARE(user->banner("Run message"), "");
        KP_CONTAINS(user->banner("File message"), "launch 1 of errands.cu");
        user->keys("F5");
        QCOMPARE(firstValue(*user), 107);

        press(user->window(), "Back to the program");
        QVERIFY(user->workspace().runsProgram());
        QCOMPARE(user->widget<QLineEdit>("Program arguments").text(), "ask");
    }

    void itIsConfinedUntilItsFolderIsTrusted() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        const fs::path written = m_shared.folder() / "out.txt";
        runErrand(*user, "write");
        QTRY_COMPARE(cellText(user->window(), "Written files", 0, 0), "out.txt");
        QVERIFY(!fs::exists(written));
        user->widget<QTabBar>("Program results").setCurrentIndex(3);
        QCOMPARE(user->textOf("File text"), "written");
        answerDialogs({QString::fromStdString(sandbox.folder() / "kept")});
        press(user->window(), "Save a copy…");
        QCOMPARE(sandbox.read("kept"), "written");

        press(user->window(), "Trust this folder");
        QCOMPARE(ui::SettingsStore(sandbox.folder() / "settings.json").values().trustedFolders.size(), 1);
        user->keys("F5");
        QVERIFY(fs::remove(written));
        press(user->window(), "Stop trusting this folder");
        user->keys("F5");
        QVERIFY(!fs::exists(written));
        QCOMPARE(user->reading("Rights"), "Runs confined");
    }

    void withNoSandboxItAsksEachTime() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        user->program().setSandboxProblem("There is no Landlock.");
        user->keys("F5");
        KP_CONTAINS(user->banner("Run message"), "There is no Landlock.");
        QVERIFY(!user->program().lastRun());
        press(user->window(), "Run once");
        user->waitUntilIdle();
        QCOMPARE(programOutput(*user), "Last 38\n");
        user->keys("F5");
        KP_CONTAINS(user->banner("Run message"), "with your rights");
    }

    void findingsAndCountsAreOnTheirLines() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        runErrand(*user, "overrun");
        QCOMPARE(programTab(*user), "Problems");
        KP_CONTAINS(cellText(user->window(), "Program problems", 0, 0), "errands.cu:4: Out of bounds");
        QVERIFY(!annotationOf(user->editor(), 3).isEmpty());
        runErrand(*user, "race");
        QCOMPARE(programTab(*user), "Output");
        QCOMPARE(annotationOf(user->editor(), 3), "");
        user->keys("F6");
        KP_CONTAINS(cellText(user->window(), "Program problems", 0, 0), "errands.cu:6: Race");
        runErrand(*user, "", "F7");
        QCOMPARE(programTab(*user), "Profile");
        QCOMPARE(user->editor().heatMargin().select(4), 4);
    }

    void stopEndsALongLaunchAndItsProgram() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        user->fill("Program arguments", "spin");
        user->keysWithoutWaiting("F5");
        QTRY_VERIFY_WITH_TIMEOUT(user->widget("Progress").isVisible(), patienceMilliseconds);
        KP_CONTAINS(visibleText(user->widget("Progress")), "Simulating launch 1, spin");
        const int process = std::stoi(programOutput(*user));
        press(user->widget("Progress"), "Stop");
        QCOMPARE(user->reading("Program verdict"), "Stopped.");
        KP_CONTAINS(cellText(user->window(), "Program problems", 0, 0), "999 bytes");
        QTRY_VERIFY_WITH_TIMEOUT(::kill(process, 0) != 0, patienceMilliseconds);
        runErrand(*user, "");
        QCOMPARE(programOutput(*user), "Last 38\n");
    }

    void ofAFloodTheEndIsKept() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        runErrand(*user, "flood");
        const std::string output = programOutput(*user);
        QVERIFY(output.starts_with("[Earlier output is left out.]\nline ") && output.size() <= 4U << 20U);
        QVERIFY(output.ends_with("line 599999\nLast 38\n"));
    }

    void theSimulatorIsTheChosenGpu() {
        const Sandbox sandbox;
        const auto user = openErrands(sandbox);
        const std::string name(gpuModels().back().name);
        choose(user->widget<QComboBox>("Simulated GPU"), QString::fromStdString(name));
        runErrand(*user, "name");
        KP_CONTAINS(programOutput(*user), name);
    }

    void liveModeRunsHostCodeOnlyWhereThatIsTurnedOn() {
        const Sandbox sandbox;
        WindowDriver user(sandbox, sharingCache(sandbox));
        user.pick("Live: Run While Typing");
        const fs::path source = sandbox.write("a.cu", "#include <cstdio>\nint main() {\n    puts(\"one\");\n}\n");
        user.open(source);
        QCOMPARE(user.widget<QComboBox>("Live").currentText(), "Compile");
        user.edit("puts(\"one\")", "nope(\"two\")");
        user.waitUntilSettled();
        KP_CONTAINS(annotationOf(user.editor(), 2).toStdString(), "nope");
        user.edit("nope", "puts");
        user.waitUntilSettled();
        QVERIFY(annotationOf(user.editor(), 2).isEmpty() && !user.program().lastRun());

        choose(user.widget<QComboBox>("Live"), "Run");
        user.edit("two", "three");
        user.waitUntilSettled();
        QCOMPARE(programOutput(user), "three\n");
        user.keys("Ctrl+S");
        user.open(source);
        QCOMPARE(user.widget<QComboBox>("Live").currentText(), "Compile");
    }

    void aPastedProgramRunsWithItsOtherSources() {
        const Sandbox sandbox;
        WindowDriver user(sandbox, sharingCache(sandbox));
        user.keys("Ctrl+N");
        user.editor().setText("int answer();\nint main() { return answer(); }\n");
        user.keys("F5");
        QCOMPARE(programTab(user), "Problems");
        KP_CONTAINS(cellText(user.window(), "Program problems", 0, 0), "answer");
        QVERIFY(user.widget("Trust this folder").isHidden());
        answerDialogs({QString::fromStdString(sandbox.write("b.cu", "int answer() { return 42; }\n"))});
        press(user.window(), "Add a source");
        user.keys("F5");
        QCOMPARE(user.reading("Program verdict"), "Exited with status 42.");
    }

    void theExampleCountsItsPrimes() {
        const Sandbox sandbox;
        WindowDriver user(sandbox, sharingCache(sandbox));
        press(user.window(), "A whole program");
        user.keys("F6");
        QCOMPARE(programOutput(user), "There are 168 primes below 1000.\n");
        QCOMPARE(user.reading("Program verdict"), "Exited with status 0. Check found nothing.");
    }
};

KP_TEST(ProgramInWindowTest)
#include "program_test.moc"

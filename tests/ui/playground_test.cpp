#include "core/project/project_file.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/model/examples.h"

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QMenu>
#include <QPlainTextEdit>
#include <QScrollBar>

using namespace kp;
using namespace kp::test;

class PlaygroundTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void openingCompilesAndGuessesTheForm() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        const auto& count = user.widget<ui::ExpressionField>("n");
        QCOMPARE(count.text(), "");
        QCOMPARE(count.guess(), "1<<20");
        QCOMPARE(count.hint(), "1,048,576");
        QCOMPARE(user.widget<ui::ExpressionField>("x").hint(), "4 MiB");
        KP_CONTAINS(visibleText(user.window()), "const float*");
        KP_CONTAINS(user.reading("Cache use"), "Cache miss");
        KP_CONTAINS(user.reading("Registers per thread"), "registers");
        KP_CONTAINS(cellText(user.window(), "Kernels", 0, 0), "saxpy(int n, float a");
        QVERIFY(!user.workspace().isModified());

        user.keys("Ctrl+B");
        KP_CONTAINS(user.reading("Cache use"), "Cache hit");
        user.keys("Ctrl+P");
        KP_CONTAINS(user.textOf("PTX text"), ".entry _Z5saxpy");
    }

    void formStoresOnlyWhatWasTypedAndShowsMistakesInPlace() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        user.fill("n", "1000");
        QVERIFY((user.workspace().project().launches.at("saxpy") == LaunchSetup{.arguments = {{"n", "1000"}}}));
        QCOMPARE(user.widget<ui::ExpressionField>("Grid").hint(), "4");

        user.fill("Block", "wide");
        KP_CONTAINS(visibleText(*user.widget("Block").parentWidget()), "wide");
        user.keys("Ctrl+E");
        user.keys("F5");
        QVERIFY(user.widget("Block").hasFocus());

        user.fill("New variable", "wide = 100");
        user.keys("Return");
        QCOMPARE(user.widget<ui::ExpressionField>("Grid").hint(), "10");
        for (const char* field : {"wide", "Block", "n"})
            user.fill(field, "");
        QVERIFY(!user.workspace().isModified());

        user.keys("Right");
        QCOMPARE(user.widget<QLineEdit>("n").text(), "1<<20");
        user.fill("Time-out in seconds", "-1");
        QCOMPARE(user.workspace().project().timeoutSeconds, 10.0);
        QVERIFY(user.widget("Time-out in seconds").property("isInvalid").toBool());
    }

    void aRenamedKernelKeepsWhatWasTyped() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        user.fill("n", "77");
        user.edit("saxpy", "renamed");
        user.keys("Ctrl+B");
        QCOMPARE(user.widget<QLineEdit>("n").text(), "77");
        QVERIFY(!user.workspace().project().launches.contains("saxpy"));
        user.keys("Ctrl+S");
        QVERIFY(!user.workspace().hasProjectFile());
    }

    void runTakesAVariableThatWasNotEntered() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        user.fill("n", "2 * rows");
        user.fill("New variable", "rows = 1 << 10");
        user.keys("F5");
        QVERIFY(!contains(user.banner("Run message"), "rows"));
        QCOMPARE(user.widget<ui::ExpressionField>("rows").hint(), "1,024");
        QCOMPARE(user.widget<ui::ExpressionField>("n").hint(), "2,048");
    }

    void correctingAFieldClearsItsBanner() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        user.fill("Block", "wide");
        user.keys("F5");
        KP_CONTAINS(user.banner("Run message"), "wide");
        user.fill("Block", "64");
        QCOMPARE(user.banner("Run message"), "");
    }

    void resultsNameTheirKernelAndLaunch() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("k.cu", "__global__ void first() {}\n__global__ void second() {}\n"));
        choose(user.widget<QComboBox>("Kernel"), "first");
        user.fill("Grid", "3");
        user.keys("F5");
        QVERIFY2(user.session().lastRun(), user.banner("Run message").c_str());
        choose(user.widget<QComboBox>("Kernel"), "second");
        KP_CONTAINS(visibleText(user.window()), "Last run: first, grid 3");
    }

    void structsAndEnumsGetRowsAndChoices() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        sandbox.write("k.cu", "enum Edge { Wrap, Clamp };\nstruct Box { int low, high; };\n"
                              "__global__ void first(int* out) {}\n__global__ void second(Box box, Edge edge) {}\n");
        user.open(sandbox.write("k.kpad", "format = 1\nsource = 'k.cu'\n[launch.second.arguments]\nbox = '3, 4'\n"));
        choose(user.widget<QComboBox>("Kernel"), "second");
        QVERIFY(!user.workspace().isModified());
        QCOMPARE(user.widget<QLineEdit>("box.high").text(), "4");
        user.fill("box.low", "1");
        QCOMPARE(user.widget<QLineEdit>("box.high").text(), "4");

        user.keys("Tab");
        user.keys("Tab");
        QVERIFY(user.widget("edge").hasFocus());
        user.keys("Down");
        auto* menu = user.widget("edge").findChild<QMenu*>();
        menu->actions().last()->trigger();
        menu->close();
        QCOMPARE(*findText(user.workspace().project().launches.at("second").arguments, "edge"), "Clamp");
    }

    void aLongFormGrowsOnRequest() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("k.cu",
                                "struct One { int v; };\nstruct All { One at[30]; };\n__global__ void k(All all) {}"));
        QVERIFY(!contains(visibleText(user.window()), "all.at[29].v"));
        press(user.window(), "Show more");
        user.fill("all.at[29].v", "5");
        QCOMPARE(*findText(user.workspace().project().launches.at("k").arguments, "all.at[29].v"), "5");
    }

    void errorsAreMarkedListedAndLeadToTheirFile() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        sandbox.write("common.cuh", "#pragma once\n__device__ int twice(int v) { return 2 * v; }\n");
        user.open(sandbox.write("k.cu", "#include \"common.cuh\"\n__global__ void k(int* p) { *p = twice(1); }\n"));
        QCOMPARE(user.workspace().documents().size(), 2U);

        ui::SourceEditor& header = *user.workspace().documents().back()->editor();
        header.replaceContents("#pragma once\n\n__device__ int twice(int v) { return 2 * oops; }\n");
        user.keys("Ctrl+B");
        QCOMPARE(user.currentResultTab(), "Log");
        KP_CONTAINS(cellText(user.window(), "Diagnostics", 0, 0), "common.cuh:3: error: identifier \"oops\"");
        KP_CONTAINS(annotationOf(header, 2).toStdString(), "oops");
        QVERIFY(header.markersAtLine(2) != 0);
        QVERIFY(user.widget("p").isVisible());

        user.widget("Diagnostics").setFocus();
        user.keys("Return");
        QVERIFY(header.hasFocus());
        const auto position = header.SendScintilla(QsciScintillaBase::SCI_GETCURRENTPOS);
        QVERIFY(header.contents().substr(position).starts_with("oops"));

        header.undo();
        user.keys("Ctrl+B");
        QCOMPARE(header.markerFindNext(0, visibleMarkers), -1);
        QCOMPARE(user.currentResultTab(), "Timing");
    }

    void buildPanelReachesTheCompiler() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        sandbox.write("inc/seven.h", "#define SEVEN 7\n");
        user.open(sandbox.write("k.cu",
                                "#include <seven.h>\ntemplate <class T> __global__ void k(T* p) { *p = SEVEN * K; }"));
        QVERIFY(user.session().kernel() == nullptr);
        QTRY_VERIFY(!user.window().machine().targets().empty());

        user.keys("Ctrl+Shift+B");
        user.fill("Defines", "K=6");
        user.fill("Include folders", "inc");
        user.fill("Template instances", "k<int>");
        user.fill("Other options", "--pre-include=seven.h");
        user.fill("Register cap", "3");
        KP_CONTAINS(visibleText(*user.widget("Register cap").parentWidget()), "from 16 to 255");
        user.fill("Register cap", "32");
        press(user.window(), "Fast math");
        choose(user.widget<QComboBox>("C++ standard"), "C++20");
        choose(user.widget<QComboBox>("Target"), "compute_80");
        QVERIFY(user.widget("JIT level").isVisible());
        user.keys("Ctrl+B");

        QCOMPARE(user.banner("Consent"), "");
        QVERIFY2(user.session().build(), user.banner("Run message").c_str());
        const Build& build = *user.session().build();
        KP_CONTAINS(build.ptx, ", 42;");
        QCOMPARE(user.reading("Build target"), "compute_80");
        QVERIFY(build.options.usesFastMath && build.options.standard == CppStandard::Cpp20);
        QCOMPARE(build.options.maxRegisters, 32U);
    }

    void aProjectsRiskyOptionNeedsConsentOnce() {
        const Sandbox sandbox;
        sandbox.write("k.cu", saxpySource);
        const fs::path header = sandbox.write("first.h", "");
        Project project = Project::forSource(sandbox.folder() / "k.cu");
        project.build.extraOptions = {"--pre-include=" + header.string()};
        const fs::path file = sandbox.folder() / "k.kpad";
        saveProject(project, file);
        {
            WindowDriver user(sandbox);
            user.open(file);
            KP_CONTAINS(user.banner("Consent"), "--pre-include");
            press(user.widget("Consent"), "Dismiss");
            user.keys("F5");
            QVERIFY(!user.session().lastCompile());
            press(user.widget("Consent"), "Allow");
            user.waitUntilIdle();
            QVERIFY(user.session().build());
        }
        WindowDriver user(sandbox);
        user.open(file);
        QVERIFY(user.session().build());

        project.build.extraOptions.emplace_back("--pre-include=other.h");
        saveProject(project, file);
        QTRY_VERIFY(contains(user.banner("Consent"), "other.h"));
        press(user.widget("Consent"), "Remove them");
        QCOMPARE(user.workspace().project().build.extraOptions.size(), 1U);
    }

    void aNewRequestCancelsTheOld() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        int answers = 0;
        connect(&user.session(), &ui::Session::compileChanged, this, [&] { ++answers; });
        user.edit("saxpy", "older");
        user.session().compile();
        user.edit("older", "newer");
        user.session().compile();
        user.waitUntilIdle();
        QCOMPARE(answers, 1);
        QCOMPARE(user.widget<QComboBox>("Kernel").currentText(), "newer");

        user.session().compile();
        user.session().stop();
        QCOMPARE(user.reading("Activity"), "Stopped");
    }

    void saysWhatTheMachineLacks() {
        const Sandbox sandbox;
        Environment bare = sandbox.environment();
        bare.toolkit = findToolkit(std::array{sandbox.folder()});
        WindowDriver user(sandbox, bare);
        QTRY_VERIFY_WITH_TIMEOUT(contains(visibleText(user.window()), "nothing can be compiled"), patienceMilliseconds);
        user.keys("Ctrl+N");
        KP_CONTAINS(user.banner("Run message"), "NVRTC");
        QCOMPARE(user.reading("Compiler"), "No NVRTC");
    }

    void everyExampleOpensWithAFormThatPlans() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        QVERIFY(ui::examples().size() >= 5);
        for (const ui::Example& example : ui::examples()) {
            user.keys("Ctrl+1");
            press(user.window(), example.title);
            user.waitUntilIdle();
            QCOMPARE(user.workspace().mainFile().parent_path(), example.copyFolder());
            for (const Diagnostic& diagnostic : user.session().lastCompile()->diagnostics)
                KP_CONTAINS(diagnostic.message, "sm_90a");
            KP_CONTAINS(visibleText(user.window()), user.workspace().runsProgram() ? "Arguments" : " threads");
        }
    }

    void everyControlHasAName() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.keys("Ctrl+N");
        user.keys("Ctrl+3");
        for (const QWidget* each : user.window().centralWidget()->findChildren<QWidget*>()) {
            const auto* button = qobject_cast<const QAbstractButton*>(each);
            const bool isQtsOwn = each->window() != &user.window() || each->parentWidget()->inherits("QTabBar");
            if ((each->focusPolicy() & Qt::TabFocus) != 0 && !isQtsOwn && each->focusProxy() == nullptr) {
                QVERIFY2(!each->accessibleName().isEmpty() || (button != nullptr && !button->text().isEmpty()),
                         each->metaObject()->className());
            }
        }
    }

    void fitsASmallScreenAndRemembersItsLook() {
        const Sandbox sandbox;
        {
            WindowDriver user(sandbox);
            user.keys("Ctrl+N");
            user.keys("Ctrl+P");
            user.keys("Ctrl+H");
            QVERIFY(QRect(0, 0, 1280, 680).contains(QRect({}, user.window().minimumSizeHint())));
            user.keys("Ctrl+=");
            user.pick("Dark");
            QVERIFY(user.editor().grab().toImage().pixelColor(400, 200).lightness() < 60);
            QVERIFY(user.window().close());
        }
        WindowDriver user(sandbox);
        user.keys("Ctrl+N");
        QVERIFY(ui::theme().isDark);
        QCOMPARE(user.editor().zoom(), 1);
    }
};

KP_TEST(PlaygroundTest)
#include "playground_test.moc"

#include "tests/support/sample_binaries.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/editor_pane.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/code/tint_layer.h"
#include "ui/playground/assembly/assembly_pane.h"
#include "ui/playground/assembly/listing_view.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QHelpEvent>
#include <QLabel>
#include <QToolTip>

#include <csignal>

using namespace kp;
using namespace kp::test;

namespace {

constexpr std::string_view twoKernels = R"(#include "wave.cuh"
__global__ void first(float* y) {
    float a = wave(y[threadIdx.x]);
    float b = __shfl_down_sync(~0u, a, 1);
    y[1] = b - y[2];
}
__global__ void second(int* p) { *p = __popc(*p); }
)";

/// The window with a source open and one of the listings in view.
struct Desk {
    explicit Desk(std::string_view source = twoKernels, const QString& language = "PTX") {
        header = sandbox.write("wave.cuh", "__device__ inline float wave(float x) {\n    return __sinf(x);\n}\n");
        user.open(sandbox.write("k.cu", source));
        show(language);
    }

    void show(const QString& language) {
        name = language;
        user.keys(language == "PTX" ? "Alt+8" : "Alt+9");
        user.keys("Ctrl+E");
        settle();
    }

    /// Until the listing is that of the text.
    void settle() {
        user.waitUntilSettled();
        const auto isCurrent = [this] {
            return view().shown() && view().shown()->request.build->id == user.session().build()->id;
        };
        if (!QTest::qWaitFor(isCurrent, patienceMilliseconds))
            throw std::runtime_error("No listing came: " + visibleText(user.window()));
        QCoreApplication::processEvents();
    }

    ui::ListingView& view() { return user.widget<ui::ListingView>(name + " text"); }
    std::string text() { return std::string(view().contents()); }
    std::string label(const QString& what) { return user.widget<QLabel>(name + ' ' + what).text().toStdString(); }
    int lineWith(std::string_view part) {
        const std::string_view all = view().contents();
        return static_cast<int>(std::count(all.begin(), all.begin() + std::min(all.find(part), all.size()), '\n'));
    }
    void click(int line) {
        const int height = view().textHeight(0);
        QTest::mouseClick(view().viewport(), Qt::LeftButton, {},
                          {view().viewport()->width() - 5, (line - view().firstVisibleLine()) * height + height / 2});
    }
    void moveSourceCursor(int line) {
        user.editor().goTo(line, 0);
        user.editor().viewport()->repaint(); // Scintilla reports the cursor when it paints.
    }

    Sandbox sandbox;
    WindowDriver user{sandbox};
    fs::path header;
    QString name;
};

std::string hover(ui::CodeView& view, std::string_view word) {
    const auto position = static_cast<long>(view.contents().find(word)) + 1;
    view.send(QsciScintilla::SCI_GOTOPOS, position);
    const QPoint point(view.send(QsciScintilla::SCI_POINTXFROMPOSITION, 0, position),
                       view.send(QsciScintilla::SCI_POINTYFROMPOSITION, 0, position) + 3);
    QHelpEvent event(QEvent::ToolTip, point, view.viewport()->mapToGlobal(point));
    QApplication::sendEvent(view.viewport(), &event);
    return QToolTip::text().toStdString();
}

/// A kernel with a store on each of this many lines.
std::string longKernel(int stores) {
    std::string source = "__global__ void k(volatile int* y) {\n";
    for (int index = 0; index < stores; ++index)
        source += fmt::format("    y[{}] = {};\n", index, 7000 + index);
    return source + "}\n";
}

} // namespace

class AssemblyPaneTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsTheChosenKernelOrTheWholeModule() {
        Desk desk;
        KP_CONTAINS(desk.text(), "// first(float*)");
        QVERIFY(!contains(desk.text(), "popc") && !contains(desk.text(), ".loc"));
        QCOMPARE(desk.label("changes"), "");
        choose(desk.user.widget<QComboBox>("Kernel"), "second");
        KP_EVENTUALLY(desk.text().starts_with("// second(int*)"));
        QVERIFY(!contains(desk.text(), "shfl") && !desk.user.editor().tints().tintAt(4));
        press(desk.user.window(), "Whole module");
        KP_EVENTUALLY(contains(desk.text(), "shfl") && contains(desk.text(), ".target"));
    }

    void cursorsAndTintsAgree_data() {
        QTest::addColumn<QString>("language");
        QTest::addColumn<QString>("shuffle");
        QTest::addColumn<QString>("sine");
        QTest::newRow("PTX") << "PTX"
                             << "shfl."
                             << "sin.";
        QTest::newRow("SASS") << "SASS"
                              << "SHFL."
                              << "MUFU.SIN";
    }

    void cursorsAndTintsAgree() {
        QFETCH(QString, language);
        QFETCH(QString, shuffle);
        QFETCH(QString, sine);
        if (language == "SASS")
            KP_SKIP_WITHOUT_NVDISASM();
        Desk desk(twoKernels, language);
        ui::TintLayer& tints = desk.user.editor().tints();
        const int shuffleLine = desk.lineWith(shuffle.toStdString());
        const int sineLine = desk.lineWith(sine.toStdString());
        QCOMPARE(desk.view().sourceLineAt(shuffleLine), 4);
        QCOMPARE(tints.tintAt(4), desk.view().tintOf(4));
        QVERIFY(tints.tintAt(3) != tints.tintAt(4));

        desk.moveSourceCursor(4);
        KP_EVENTUALLY(desk.view().isLinked(shuffleLine) && !desk.view().isLinked(sineLine));
        QVERIFY(desk.user.editor().hasFocus());
        KP_CONTAINS(desk.label("size"), " of ");

        desk.click(sineLine);
        QCOMPARE(tints.linkedLine(), 3);
        QCOMPARE(desk.user.editor().cursorLine(), 4);
        QVERIFY(desk.view().hasFocus());

        desk.user.keys("Return");
        const ui::SourceEditor& header = *desk.user.workspace().findDocument(desk.header)->editor();
        QVERIFY(header.hasFocus());
        QCOMPARE(header.cursorLine(), 2);
        KP_EVENTUALLY(desk.view().sourceLineAt(sineLine) == 2 && header.tints().linkedLine() == 2);

        desk.click(shuffleLine); // It has no line in the header.
        QVERIFY(desk.user.editor().isVisible() && desk.view().hasFocus());
        QCOMPARE(tints.linkedLine(), 4);

        desk.user.keys("Ctrl+P");
        KP_EVENTUALLY(!tints.tintAt(4));
    }

    void linksFollowEditsThatDoNotCompile() {
        Desk desk;
        const std::string before = desk.text();
        desk.user.edit("    float a", "    oops\n\n    float a");
        desk.settle();
        QVERIFY(desk.user.session().isOutdated());
        QCOMPARE(desk.text(), before);
        desk.moveSourceCursor(6);
        KP_EVENTUALLY(desk.view().isLinked(desk.lineWith("shfl.")));
    }

    void marksWhatChanged() {
        Desk desk;
        desk.user.edit("#include", "// Lines move.\n#include");
        desk.settle();
        QCOMPARE(desk.label("changes"), "No change");

        press(desk.user.window(), "Compare later PTX with this build");
        desk.user.edit("b - y[2]", "y[2] - b");
        desk.settle();
        QCOMPARE(desk.label("changes"), "1 instruction changed");
        desk.user.keys("F8");
        QCOMPARE(desk.view().cursorLine(), desk.lineWith("sub.f32"));

        desk.user.edit("wave(y[threadIdx.x])", "y[threadIdx.x]");
        desk.settle();
        QCOMPARE(desk.label("changes"), "−2 instructions, 2 changed");
        press(desk.user.window(), "Compare later PTX with this build");
        KP_EVENTUALLY(desk.label("changes") == "−2 instructions, 1 changed");
        press(desk.user.window(), "Next change in the PTX");
        desk.view().setFocus();
        desk.user.keys("Shift+F1");
        KP_CONTAINS(QToolTip::text().toStdString(), "Removed below\n    sin.approx.f32");
    }

    void keepsTheSameInstructionsInViewWhileTyping() {
        Desk desk(longKernel(3'000));
        QVERIFY(desk.view().shown()->slices.size() > 1);
        desk.moveSourceCursor(2'002);
        KP_EVENTUALLY(desk.view().isLinked(desk.lineWith("+8000]")));
        const int row = desk.lineWith("+8000]") - desk.view().firstVisibleLine();
        QVERIFY(row >= 0 && row < 20);

        desk.moveSourceCursor(1);
        desk.view().setFirstVisibleLine(desk.lineWith("+8000]"));
        int fewestLines = desk.view().lines();
        QTimer watch;
        watch.callOnTimeout([&] { fewestLines = std::min(fewestLines, desk.view().lines()); });
        watch.start();
        desk.user.edit("y) {", "y) { y[-1] = 1; y[-2] = 2;");
        desk.settle();
        QCOMPARE(desk.label("changes"), "+4 instructions");
        QCOMPARE(desk.view().firstVisibleLine(), desk.lineWith("+8000]"));
        QCOMPARE(fewestLines, desk.view().lines() - 4);
    }

    void explainsByMouseAndByKey() {
        Desk desk;
        KP_CONTAINS(hover(desk.view(), "shfl."), "another lane");
        desk.view().setFocus();
        desk.user.keys("Shift+F1");
        KP_CONTAINS(QToolTip::text().toStdString(), "From k.cu:4");

        ui::TextView inspected("Inspected", ui::CodeView::Syntax::Assembly);
        inspected.display("  call _Z1fIiEvv;\n        LDS R1, [R2]\n");
        inspected.show();
        KP_CONTAINS(hover(inspected, "LDS"), "shared memory");
        KP_CONTAINS(hover(inspected, "_Z1f"), "f&lt;int&gt;()");
    }

    void findsInTheListing() {
        Desk desk;
        desk.user.keys("Alt+8");
        desk.user.keys("Ctrl+F");
        QTest::keyClicks(QApplication::focusWidget(), "shfl");
        KP_EVENTUALLY(desk.view().selectedText() == "shfl");
        QVERIFY(!desk.user.editor().hasSelectedText());
    }

    void disassemblesOnlyWhatIsInViewAndCurrent() {
        const Sandbox sandbox;
        Environment environment = sandbox.environment();
        const fs::path started = sandbox.folder() / "started";
        environment.toolkit.disassemblers = {
            sandbox.write("nvdisasm", fmt::format("#!/bin/sh\necho $$ >> '{}'\nexec sleep 1000", started.string()))};
        fs::permissions(environment.toolkit.disassemblers.front(), fs::perms::owner_all);
        WindowDriver user(sandbox, environment);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        user.keys("Alt+8");
        KP_EVENTUALLY(contains(user.textOf("PTX text"), "fma"));
        QVERIFY(!fs::exists(started));

        user.keys("Alt+9");
        KP_EVENTUALLY(fs::exists(started) && !sandbox.read("started").empty());
        KP_CONTAINS(visibleText(user.window()), "Disassembling");
        const int process = std::stoi(sandbox.read("started"));
        user.edit("a * x[i]", "x[i]");
        KP_EVENTUALLY(kill(process, 0) != 0);
    }

    void saysWhyThereIsNoSass() {
        const Sandbox sandbox;
        Environment environment = sandbox.environment();
        environment.toolkit.disassemblers.clear();
        WindowDriver user(sandbox, environment);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        user.keys("Alt+9");
        KP_EVENTUALLY(contains(visibleText(user.window()), "SASS needs nvdisasm"));
        user.workspace().editProject([](Project& project) { project.targets = {{.capability = 80, .isPtx = true}}; });
        user.keys("Ctrl+B");
        KP_CONTAINS(visibleText(user.window()), "This is PTX for compute_80");
    }

    void listsAnOpenedBinary() {
        KP_SKIP_WITHOUT_NVDISASM();
        Desk desk;
        desk.user.open(samplePath("12.8-sm_90a.cubin"));
        QTRY_VERIFY(contains(visibleText(desk.user.window()), "3 kernels"));
        press(desk.user.window(), "Launch");
        KP_EVENTUALLY(desk.user.workspace().isBinary());
        desk.show("SASS");
        KP_CONTAINS(desk.text(), desk.user.session().kernel()->symbol + ":\n");
        QCOMPARE(desk.label("changes"), "");
        desk.click(3);
        desk.user.keys("Return");
        QCOMPARE(desk.user.workspace().documents().size(), 1U);
    }
};

KP_TEST(AssemblyPaneTest)
#include "assembly_pane_test.moc"

#include "core/base/user_folders.h"
#include "tests/ui/inspect/inspector_driver.h"
#include "ui/kit/code/source_editor.h"

#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>
#include <QPlainTextEdit>

#include <fstream>

using namespace kp;
using namespace kp::test;

namespace {

constexpr const char* saxpySignature = "int n, float a, const float* x, float* y";

/// Unmangled, so that nothing but the PTX tells of the types.
fs::path writeSaxpyPtx(InspectorDriver& user, const Sandbox& sandbox) {
    user.open(sandbox.write("k.cu", "extern \"C\" " + std::string(saxpySource)));
    return sandbox.write("<b>k.ptx", user.session().build()->ptx);
}

void launch(InspectorDriver& user, const QString& choice = {}) {
    press(user.inspector(), "Launch");
    if (!choice.isEmpty())
        user.pickFromPopup(choice);
    QTRY_VERIFY(user.workspace().isBinary() && user.editor().isVisible());
    user.waitUntilIdle();
    choose(user.widget<QComboBox>("Device"), "CPU simulator");
}

void runSaxpy(InspectorDriver& user) {
    user.fill("n", "8");
    user.fill("a", "2");
    user.fill("x", "arange(n)");
    user.fill("y", "ones(n)");
    user.keys("F5");
    QCOMPARE(user.banner("Run message"), "");
    const auto& run = user.session().lastRun();
    QVERIFY2(run && run->firstPages.size() == 2, visibleText(user.window()).c_str());
    QCOMPARE(loadRaw<float>(&run->firstPages.back().at(3 * sizeof(float))), 7.0F);
}

int childProcessCount() {
    int count = 0;
    for (const fs::directory_entry& process : listFolder("/proc")) {
        std::ifstream status(process.path() / "status");
        for (std::string line; std::getline(status, line);)
            count += line == fmt::format("PPid:\t{}", QCoreApplication::applicationPid()) ? 1 : 0;
    }
    return count;
}

} // namespace

class BinaryLaunchTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aDroppedBinaryIsInspectedAndLeavesUnsavedWorkAlone() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        const fs::path file = writeSaxpyPtx(user, sandbox);
        user.edit("saxpy", "unsaved");
        QMimeData dropped;
        dropped.setUrls({QUrl::fromLocalFile(QString::fromStdString(file))});
        QDragEnterEvent entering({9, 9}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
        QDropEvent dropping({9, 9}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
        for (QEvent* event : std::initializer_list<QEvent*>{&entering, &dropping})
            QApplication::sendEvent(&user.window(), event);
        QTRY_VERIFY(contains(visibleText(user.window()), "4 parameters of 4, 4, 8, 8 bytes"));
        QCOMPARE(user.reading("Inspected item"), "<b>k.ptx");
        QCOMPARE(user.tabs(), "Overview PTX");
        user.keys("Ctrl+2");
        KP_CONTAINS(user.editor().contents(), "unsaved");

        user.inspectFile(sandbox.write("words.cubin", "These are words."));
        KP_CONTAINS(visibleText(user.inspector()), "It cannot be read");
    }

    void aFatbinsImagesAreChosenFromAList() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.inspectFile(sampleBinary(sandbox, "13.0-zstd.fatbin"));
        auto& images = user.widget<QComboBox>("Image");
        QVERIFY(images.isVisible());
        choose(images, images.itemText(images.findText("CUBIN", Qt::MatchEndsWith)));
        QCOMPARE(user.tabs(), "Overview SASS Sections");
        choose(images, images.itemText(images.findText("PTX", Qt::MatchEndsWith)));
        QCOMPARE(user.tabs(), "Overview PTX");
    }

    void ptxRunsWithTheTypesThatTheUserGives() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.inspectFile(writeSaxpyPtx(user, sandbox));
        launch(user);
        KP_CONTAINS(user.editor().contents(), ".entry saxpy");
        KP_CONTAINS(visibleText(user.window()), "A guess");
        KP_CONTAINS(user.widget<QPlainTextEdit>("Signature").toPlainText().toStdString(), "float* arg3");

        user.fill("Signature", "int n, double a, const float* x, float* y");
        KP_CONTAINS(visibleText(user.window()), "It has 8 bytes, but the kernel takes 4");
        user.keys("Ctrl+E");
        user.keys("F5");
        QVERIFY(!user.session().lastRun());
        QVERIFY(user.widget("Signature").hasFocus());

        user.fill("Signature", saxpySignature);
        QVERIFY(!contains(visibleText(user.window()), "A guess"));
        KP_CONTAINS(cellText(user.window(), "Kernels", 0, 0), saxpySignature);
        runSaxpy(user);
        user.keys("F6");
        KP_CONTAINS(visibleText(user.window()), "Check found nothing");
        user.keys("F7");
        QCOMPARE(user.currentResultTab(), "Profile");

        user.keys("Ctrl+Shift+B");
        QVERIFY(!user.widget("Defines").isVisible() && user.widget("JIT level").isVisible());
        user.keys("Ctrl+L");
        press(user.window(), "Back to the guess");
        KP_CONTAINS(visibleText(user.window()), "A guess");
    }

    void savingWritesAProjectAndNeverTheBinary() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        const fs::path file = writeSaxpyPtx(user, sandbox);
        const std::string before =
            sandbox.read(file) + "// A line that the editor would break: " + std::string(900, 'x');
        user.inspectFile(sandbox.write(file, before));
        launch(user);
        user.fill("Signature", saxpySignature);
        QTest::keyClicks(&user.editor(), "typed");
        QVERIFY(!contains(user.editor().contents(), "typed"));

        user.keys("Ctrl+Shift+S");
        KP_CONTAINS(user.banner("File message"), "never written");
        answerDialogs({QString::fromStdString(sandbox.folder() / "run.kpad")});
        user.keys("Ctrl+S");
        user.keys("Ctrl+S");
        QCOMPARE(sandbox.read(file), before);

        user.open(sandbox.folder() / "k.cu");
        QVERIFY(!user.widget("Signature").isVisible());
        user.open(sandbox.folder() / "run.kpad");
        QCOMPARE(user.widget<QPlainTextEdit>("Signature").toPlainText(), saxpySignature);
        runSaxpy(user);
    }

    void aCachedBinaryIsLaunchedFromACopyThatOutlastsAPurge() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.inspect(user.item(user.compile(sandbox.write("k.cu", saxpySource))));
        launch(user, "The PTX, on a GPU or the simulator");
        QVERIFY(user.workspace().mainFile().string().starts_with(dataFolder().string()));
        fs::remove_all(sandbox.cacheRoot());
        user.fill("Signature", saxpySignature);
        runSaxpy(user);
    }

    void aBareCubinShowsItsSassAndSaysThatItNeedsAGpu() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.inspectFile(sampleBinary(sandbox, "12.8-sm_90a.cubin"));
        launch(user);
        choose(user.widget<QComboBox>("Kernel"), "saxpy");
        KP_CONTAINS(visibleText(user.window()), "needs a GPU of sm_90");
        user.keys("F5");
        KP_CONTAINS(user.banner("Run message"), "needs a GPU");
        const char* expected = !sandbox.environment().toolkit.disassemblers.empty() ? "FFMA" : "needs nvdisasm";
        QTRY_VERIFY_WITH_TIMEOUT(contains(user.editor().contents(), expected), patienceMilliseconds);
    }

    void workersStartAgainAfterTheyAreStopped() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.open(sandbox.write("k.cu", saxpySource));
        choose(user.widget<QComboBox>("Device"), "CPU simulator");
        runSaxpy(user);
        user.waitUntilSettled();
        QVERIFY(childProcessCount() > 0);
        bool haveStopped = false;
        user.window().machine().stopWorkers([&] { haveStopped = true; });
        QTRY_VERIFY_WITH_TIMEOUT(haveStopped, patienceMilliseconds);
        QCOMPARE(childProcessCount(), 0);
        user.edit("if (i < n)", "if (n > i)");
        runSaxpy(user);
    }
};

KP_TEST(BinaryLaunchTest)
#include "binary_launch_test.moc"

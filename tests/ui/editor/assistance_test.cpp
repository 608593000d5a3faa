#include "tests/ui/window_driver.h"
#include "ui/editor/editor_pane.h"
#include "ui/editor/name_index.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/picker/row_list.h"
#include "ui/model/workspace/document.h"

#include <QApplication>
#include <QLabel>
#include <QTextDocumentFragment>

using namespace kp;
using namespace kp::test;

namespace {

class Editing : public WindowDriver {
public:
    explicit Editing(const Sandbox& sandbox) : WindowDriver(sandbox) {
        sandbox.write("shapes.h",
                      "struct Ball { float radius; float3 centre; };\n"
                      "__device__ float volumeOf(Ball ball, float scale) { return ball.radius * scale; }\n");
        open(sandbox.write(
            "k.cu", "#include \"shapes.h\"\n#include <cuda_fp16.h>\n__global__ void first(Ball* balls, float* out) {\n"
                    "    \n}\n__global__ void second(Ball b, float* out) { *out = volumeOf(b, 2); }\n"));
        pick("Live: Off");
        bool isRead = false;
        pane().names().whenCurrent([&] { isRead = true; });
        QTRY_VERIFY(isRead);
        editor().goTo(4, 5);
    }

    ui::EditorPane& pane() { return *window().findChild<ui::EditorPane*>(); }
    static void type(const QString& text) { QTest::keyClicks(QApplication::focusWidget(), text); }
    std::string line(int number) { return editor().text(number - 1).trimmed().toStdString(); }

    /// Empty while the list is hidden.
    std::string firstCompletion() {
        const auto& list = widget<ui::RowList>("Completions");
        return list.isVisible() && list.currentRow() != nullptr ? list.currentRow()->text.toStdString() : "";
    }

    std::string place() {
        return fmt::format("{}:{}", pane().current()->path().filename().string(),
                           pane().current()->editor()->cursorLine());
    }
};

} // namespace

class AssistanceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void completes_data() {
        QTest::addColumn<QString>("typed");
        QTest::addColumn<QString>("completed");
        QTest::newRow("a built-in") << "__syncthr"
                                    << "__syncthreads";
        QTest::newRow("by initials") << "tidx"
                                     << "threadIdx";
        QTest::newRow("a parameter") << "bal"
                                     << "balls";
        QTest::newRow("a header's function") << "volu"
                                             << "volumeOf";
        QTest::newRow("a field") << "balls[0].ra"
                                 << "balls[0].radius";
    }

    void completes() {
        QFETCH(QString, typed);
        QFETCH(QString, completed);
        const Sandbox sandbox;
        Editing user(sandbox);
        Editing::type(typed);
        QTRY_VERIFY(!user.firstCompletion().empty());
        user.keys("Tab");
        QCOMPARE(user.line(4), completed.toStdString());
    }

    void aListThatCameUnaskedLeavesEnterAlone() {
        const Sandbox sandbox;
        Editing user(sandbox);
        Editing::type("volu");
        QTRY_COMPARE(user.firstCompletion(), "volumeOf");
        user.keys("Return");
        QCOMPARE(user.line(4), "volu");
        Editing::type("// volu");
        user.keys("Ctrl+Space");
        QCOMPARE(user.firstCompletion(), "");
    }

    void aCallTipFollowsTheCall() {
        const Sandbox sandbox;
        Editing user(sandbox);
        auto& tip = user.widget<QLabel>("Parameters");
        const auto shown = [&] {
            return tip.isVisible() ? QTextDocumentFragment::fromHtml(tip.text()).toPlainText().simplified() : "";
        };
        Editing::type("volumeOf(");
        QTRY_VERIFY2(shown().contains("Ball ball, float scale"), qPrintable(shown()));
        Editing::type("*balls, __shfl_down_sync(");
        QTRY_VERIFY2(shown().contains("mask"), qPrintable(shown()));
        user.keys("Escape");
        QCOMPARE(shown(), "");
    }

    void goesToIncludesAndDefinitionsAndBack() {
        const Sandbox sandbox;
        Editing user(sandbox);
        user.editor().goTo(6, 56);
        user.keys("F12");
        QTRY_COMPARE(user.place(), "shapes.h:2");
        user.keys("Alt+Left");
        QCOMPARE(user.place(), "k.cu:6");
        user.editor().goTo(2, 1);
        user.keys("F12");
        QTRY_COMPARE(user.place(), "cuda_fp16.h:1");
        QVERIFY(user.pane().current()->editor()->isReadOnly());
        user.keys("Alt+Left");
        user.edit("cuda_fp16", "absent");
        user.keys("F12");
        QTRY_VERIFY(contains(user.banner("Editor message"), "absent.h was not found"));
    }

    void theOutlineAndThePaletteFindByAFewLetters() {
        const Sandbox sandbox;
        Editing user(sandbox);
        const auto choose = [&](const QString& keys, const QString& query) {
            user.keys(keys);
            Editing::type(query);
            user.keys("Return");
        };
        choose("Ctrl+Shift+O", "sec");
        QCOMPARE(user.place(), "k.cu:6");
        choose("Ctrl+G", "3");
        QCOMPARE(user.place(), "k.cu:3");
        choose("Ctrl+K", "@volume");
        QCOMPARE(user.place(), "shapes.h:2");
        choose("Ctrl+Shift+P", "live run");
        QCOMPARE(user.window().live().choice(), ui::LiveChoice::Run);
        QVERIFY(user.pane().current()->editor()->hasFocus());
    }
};

KP_TEST(AssistanceTest)
#include "assistance_test.moc"

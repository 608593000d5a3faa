#include "tests/ui/window_driver.h"
#include "ui/kit/code/find_bar.h"
#include "ui/kit/code/source_editor.h"

using namespace kp;
using namespace kp::test;

class EditorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { prepareWidgets(); }

    void highlightsCudaWordsAndFolds() {
        ui::SourceEditor editor;
        editor.load("__global__ void k(float4* p) {\n    return;\n}\n");
        editor.recolor();
        const auto styleAt = [&](std::string_view word) {
            return editor.SendScintilla(QsciScintillaBase::SCI_GETSTYLEAT, editor.contents().find(word));
        };
        QCOMPARE(styleAt("__global__"), QsciLexerCPP::GlobalClass);
        QCOMPARE(styleAt("float4"), QsciLexerCPP::KeywordSet2);
        QCOMPARE(styleAt("return"), QsciLexerCPP::Keyword);
        editor.foldAll();
        QCOMPARE(editor.contractedFolds(), QList{0});
    }

    void togglesCommentsInOneStep() {
        constexpr std::string_view original = "  a;\r\n\r\n    // b;\r\nc;\r\n";
        ui::SourceEditor editor;
        editor.load(original);
        editor.setSelection(0, 0, 3, 0);
        editor.toggleComment();
        QCOMPARE(editor.contents(), "  // a;\r\n\r\n  //   // b;\r\nc;\r\n");
        editor.toggleComment();
        QCOMPARE(editor.contents(), original);
        editor.undo();
        editor.undo();
        QVERIFY(!editor.isModified());
    }

    void replaces_data() {
        QTest::addColumn<QString>("option");
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("replacement");
        QTest::addColumn<QString>("expected");
        QTest::newRow("text that holds itself") << ""
                                                << "a"
                                                << "aa"
                                                << "aa aa\nbaa é";
        QTest::newRow("case") << "Match case"
                              << "A"
                              << ""
                              << "a \nba é";
        QTest::newRow("words") << "Whole words"
                               << "a"
                               << "x"
                               << "x x\nba é";
        QTest::newRow("groups") << "Regular expression"
                                << "(b)(a)"
                                << "\\2\\1"
                                << "a A\nab é";
        QTest::newRow("empty matches") << "Regular expression"
                                       << "^"
                                       << ">"
                                       << ">a A\n>ba é";
        QTest::newRow("bad expression") << "Regular expression"
                                        << "("
                                        << "x"
                                        << "a A\nba é";
    }

    void replaces() {
        QFETCH(const QString, option);
        QFETCH(const QString, pattern);
        QFETCH(const QString, replacement);
        QFETCH(const QString, expected);
        ui::SourceEditor editor;
        editor.load("a A\nba é");
        ui::FindBar bar;
        bar.setEditor(&editor);
        bar.open(true);
        if (!option.isEmpty())
            press(bar, option);
        typeOver(named(bar, "Find"), pattern);
        typeOver(named(bar, "Replace with"), replacement);
        press(bar, "Replace all");
        QCOMPARE(editor.text(), expected);
        editor.undo();
        QVERIFY(!editor.isModified());
    }

    void findsByKeyboardAndWrapsRound() {
        const Sandbox sandbox;
        WindowDriver user(sandbox);
        user.open(sandbox.write("saxpy.cu", saxpySource));
        const auto start = [&] { return user.editor().SendScintilla(QsciScintillaBase::SCI_GETSELECTIONSTART); };
        user.keys("Ctrl+F");
        user.fill("Find", "y[i]");
        QCOMPARE(start(), static_cast<long>(saxpySource.find("y[i]")));
        user.keys("Return");
        QCOMPARE(start(), static_cast<long>(saxpySource.rfind("y[i]")));
        user.keys("F3");
        QCOMPARE(start(), static_cast<long>(saxpySource.find("y[i]")));
        user.fill("Find", "absent");
        KP_CONTAINS(visibleText(user.window()), "No matches");
        user.keys("Esc");
        QVERIFY(user.editor().hasFocus());
        user.editor().goTo(1, 1);
        user.keys("Ctrl+/");
        QVERIFY(user.editor().contents().starts_with("// __global__"));
    }

    void aViewBreaksOnlyVeryLongLinesAndNoCharacter() {
        ui::TextView view("Text", ui::CodeView::Syntax::Plain);
        view.show();
        const QString text = "short\nx" + QString(150'000, QChar(0xe9));
        view.display(text.toStdString());
        QVERIFY(view.text().startsWith("short\nx"));
        QVERIFY(view.lines() > 2);
        QTRY_COMPARE(view.text().remove('\n'), QString(text).remove('\n'));
    }
};

KP_TEST(EditorTest)
#include "editor_test.moc"

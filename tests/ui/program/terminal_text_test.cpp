#include "tests/support/checks.h"
#include "tests/support/test_registry.h"
#include "ui/playground/program/terminal_text.h"

using namespace kp;

class TerminalTextTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsTheSameHoweverItIsCut_data() {
        QTest::addColumn<QByteArray>("written");
        QTest::addColumn<QByteArray>("shown");
        const auto row = [](const char* name, const QByteArray& written, const QByteArray& shown) {
            QTest::newRow(name) << written << shown;
        };
        row("colours", "\x1b[1;32mPASS\x1b[0m\n", "PASS\n");
        row("a progress line", "a\n10%\r20%\r100%\nb", "a\n100%\nb");
        row("Windows' line ends", "a\r\nb\r\n", "a\nb\n");
        row("control characters", QByteArray("a\0\a\tb", 5), "a\tb");
        row("an unfinished sequence", "a\x1b[1\nb", "a\nb");
        row("a long line", QByteArray(499, 'x') + "éé", QByteArray(499, 'x') + "é\né");
    }

    void showsTheSameHoweverItIsCut() {
        QFETCH(QByteArray, written);
        QFETCH(QByteArray, shown);
        for (const qsizetype partBytes : {1, 2, 5, 1000}) {
            ui::TerminalText terminal;
            std::string screen;
            for (qsizetype start = 0; start < written.size(); start += partBytes) {
                const ui::TerminalText::Edit edit = terminal.add(written.mid(start, partBytes).toStdString());
                if (edit.clearsLine)
                    screen.resize(screen.rfind('\n') + 1);
                screen += edit.text;
            }
            QCOMPARE(screen, shown.toStdString());
        }
    }
};

KP_TEST(TerminalTextTest)
#include "terminal_text_test.moc"

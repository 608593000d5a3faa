#include "tests/support/checks.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <QRegularExpression>

namespace kp::test {

/// Does what docs/tutorial.md tells its reader to do. docs/internals/contributing.md has the rules for its code blocks.
class TutorialTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::string m_source; ///< The one that a diff changes.
    int m_commandsRun = 0;

    /// Without spacing, and without the profile's instruction counts, which depend on the compiler's version.
    static QString comparable(QString output) {
        static const QRegularExpression instructions(R"(^( *\d+) +[\d,]+(?= +\d+\.\d))",
                                                     QRegularExpression::MultilineOption);
        return output.replace(instructions, "\\1").simplified();
    }

    void applyDiff(const QString& diff) const {
        QString before;
        QString after;
        for (const QString& line : diff.split('\n', Qt::SkipEmptyParts)) {
            if (!line.startsWith('+'))
                before += line.mid(1) + '\n';
            if (!line.startsWith('-'))
                after += line.mid(1) + '\n';
        }
        QString source = QString::fromStdString(m_box.read(m_source));
        QCOMPARE(source.count(before), 1);
        m_box.write(m_source, source.replace(before, after).toStdString());
    }

    void runCommand(const QString& block) {
        QVERIFY2(block.startsWith("$ kpad "), qPrintable(block));
        const std::string arguments = block.section('\n', 0, 0).section(' ', 2).toStdString();
        const QString shown = block.section('\n', 1);
        const ProcessOutcome outcome = m_box.run({"sh", "-c", "\"$0\" " + arguments + " 2>&1", kpadPath()});
        const QString pattern = QRegularExpression::escape(comparable(shown)).replace(R"(\.\.\.)", ".*");
        QVERIFY2(QRegularExpression(QRegularExpression::anchoredPattern(pattern))
                     .match(comparable(QString::fromStdString(outcome.output)))
                     .hasMatch(),
                 ("kpad " + arguments + '\n' + outcome.output).c_str());
        QCOMPARE(outcome.status, shown.contains("\nkpad: ") ? 1 : 0);
        ++m_commandsRun;
    }

    void follow(const QString& text) {
        m_commandsRun = 0;
        static const QRegularExpression blocks(R"(```(\w*)\n([^`]*)```)");
        for (const QRegularExpressionMatch& block : blocks.globalMatch(text)) {
            const QString language = block.captured(1);
            const QString body = block.captured(2);
            if (language == "console") {
                runCommand(body);
            } else if (language == "diff") {
                applyDiff(body);
            } else {
                QVERIFY2(language == "cuda" || language == "toml", qPrintable(block.captured()));
                const std::string name = body.section('\n', 0, 0).section(' ', 1).toStdString();
                m_box.write(name, body.toStdString());
                if (language == "cuda")
                    m_source = name;
            }
        }
    }

    /// Part 0 is about single kernels, and part 1 about a whole program.
    static QString part(int number) {
        return QString::fromStdString(readFile(repositoryFile("docs/tutorial.md"), UINT32_MAX))
            .section("## Run a whole program", number, number);
    }

private Q_SLOTS:
    void theKernelsGiveTheOutputThatIsShown() {
        KP_SKIP_WITHOUT_NVDISASM();
        follow(part(0));
        QCOMPARE(m_commandsRun, 7);
    }

    void theProgramGivesTheOutputThatIsShown() {
        if (!findToolkit().hasNvcc())
            QSKIP("A whole program needs nvcc, which comes with the CUDA Toolkit.");
        follow(part(0).section("## Find a bug", 0, 0)); // The program includes the first kernel.
        follow(part(1));
        QCOMPARE(m_commandsRun, 1);
    }
};

KP_TEST(TutorialTest)

} // namespace kp::test

#include "tutorial_test.moc"

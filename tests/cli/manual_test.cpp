#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <QRegularExpression>

#include <set>

namespace kp::test {

class ManualTest : public QObject {
    Q_OBJECT

    static QString proseOf(const fs::path& page) {
        static const QRegularExpression code("```.*?```", QRegularExpression::DotMatchesEverythingOption);
        return QString::fromStdString(readFile(page, UINT32_MAX)).remove(code);
    }

    /// As GitHub and the window name them.
    static QStringList anchorsOf(const fs::path& page) {
        static const QRegularExpression headings("^#+ (.*)$", QRegularExpression::MultilineOption);
        static const QRegularExpression punctuation(R"([^\w\- ])");
        QStringList anchors;
        for (const QRegularExpressionMatch& heading : headings.globalMatch(proseOf(page)))
            anchors << heading.captured(1).toLower().remove(punctuation).replace(' ', '-');
        return anchors;
    }

private Q_SLOTS:
    void everyLinkLeadsToAPageAndEveryPictureIsShown() {
        // The window and the packages have these files alone, so a link to any other would be dead there.
        std::set<fs::path> files{repositoryFile("README.md").lexically_normal()};
        for (const fs::path& file : fs::recursive_directory_iterator(repositoryFile("docs"))) {
            if (file.extension() == ".md" || file.extension() == ".png")
                files.insert(file.lexically_normal());
        }
        const QRegularExpression links(R"(\]\((?!https?:)([^)#]*)(?:#([^)]*))?\))");
        std::set<fs::path> linked;
        for (const fs::path& page : files) {
            if (page.extension() != ".md")
                continue;
            for (const QRegularExpressionMatch& link : links.globalMatch(proseOf(page))) {
                const std::string path = link.captured(1).toStdString();
                const fs::path target = path.empty() ? page : (page.parent_path() / path).lexically_normal();
                const std::string place = page.string() + ": " + link.captured().toStdString();
                QVERIFY2(files.contains(target), place.c_str());
                QVERIFY2(link.captured(2).isEmpty() || anchorsOf(target).contains(link.captured(2)), place.c_str());
                // The window loads no picture from above a page's folder.
                QVERIFY2(target.extension() == ".md" || !path.starts_with(".."), place.c_str());
                linked.insert(target);
            }
        }
        for (const fs::path& file : files)
            QVERIFY2(linked.contains(file) || file.filename() == "README.md", file.c_str());
    }
};

KP_TEST(ManualTest)

} // namespace kp::test

#include "manual_test.moc"

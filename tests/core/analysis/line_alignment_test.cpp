#include "core/analysis/inspect/inspection.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

namespace kp::test {
namespace {

/// How many rows are equal; -1 unless every line is there once, in order, and rightly marked.
int matchesIn(const std::string& leftText, const std::string& rightText) {
    const auto left = splitLines(leftText);
    const auto right = splitLines(rightText);
    AlignedLine last;
    int matches = 0;
    for (const AlignedLine& row : alignLines(leftText, rightText)) {
        if ((row.left != 0 && row.left != ++last.left) || (row.right != 0 && row.right != ++last.right))
            return -1;
        const bool isEqual = row.left != 0 && row.right != 0 && left.at(row.left - 1) == right.at(row.right - 1);
        if (row.differs == isEqual || row.left + row.right == 0)
            return -1;
        matches += isEqual ? 1 : 0;
    }
    return last.left == std::ssize(left) && last.right == std::ssize(right) ? matches : -1;
}

int longestCommonSubsequence(const std::string& leftText, const std::string& rightText) {
    const auto right = splitLines(rightText);
    std::vector<int> row(right.size() + 1);
    for (const std::string_view line : splitLines(leftText)) {
        const std::vector<int> above = row;
        for (std::size_t at = 0; at < right.size(); ++at)
            row[at + 1] = line == right[at] ? above[at] + 1 : std::max(row[at], above[at + 1]);
    }
    return row.back();
}

} // namespace

class LineAlignmentTest : public QObject {
    Q_OBJECT

    std::mt19937 m_random{7}; // NOLINT(cert-msc51-cpp): the same inputs in every run.

    std::string randomText(std::size_t lines, std::size_t kinds) {
        std::string text;
        for (; lines > 0; --lines)
            text += std::to_string(m_random() % kinds) + '\n';
        return text;
    }

private Q_SLOTS:
    void setsChangedLinesBesideEachOther() {
        std::string rows;
        for (const AlignedLine& row : alignLines("a\nb\nc\nd", "a\nx\ny\nc\n"))
            rows += fmt::format("{}{}{} ", row.left, row.differs ? '/' : '=', row.right);
        QCOMPARE(rows, "1=1 2/2 0/3 3=4 4/0 ");
        QVERIFY(alignLines("", "").empty());
    }

    void matchesAsManyLinesAsCanBe() {
        for (int round = 0; round < 2'000; ++round) {
            const std::size_t kinds = 1 + m_random() % 12;
            const std::string left = randomText(m_random() % 30, kinds);
            const std::string right = randomText(m_random() % 30, kinds);
            QCOMPARE(matchesIn(left, right), longestCommonSubsequence(left, right));
        }
    }

    void staysSoundPastItsLimitOnEdits() {
        // Random texts of four kinds of line have about 65% in common.
        QVERIFY(matchesIn(randomText(100'000, 4), randomText(100'000, 4)) > 60'000);
        QVERIFY(matchesIn(randomText(50'000, 20'000), randomText(50'000, 20'000)) > 0);
        QVERIFY(matchesIn(randomText(50'000, 3), randomText(10, 3)) == 10);

        const std::string moved = randomText(5'000, 1U << 30U);
        const std::string kept = randomText(30'000, 1U << 30U);
        QCOMPARE(matchesIn(moved + kept, kept + moved), 30'000);
    }
};

KP_TEST(LineAlignmentTest)

} // namespace kp::test

#include "line_alignment_test.moc"

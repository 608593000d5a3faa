#include "ui/kit/picker/row_search.h"

#include "ui/kit/picker/fuzzy.h"

namespace kp::ui {
namespace {

std::optional<FuzzyMatch> matchRow(const QStringList& words, const ListRow& row) {
    FuzzyMatch whole;
    for (const QString& word : words) {
        std::optional<FuzzyMatch> match = fuzzyMatch(word, row.text, Fuzziness::Anywhere);
        const auto inDetail = row.kind ? std::nullopt : fuzzyMatch(word, row.detail, Fuzziness::WordStarts);
        if (inDetail && (!match || match->score < inDetail->score / 2))
            match = FuzzyMatch{inDetail->score / 2, {}};
        if (!match)
            return std::nullopt;
        whole.score += match->score;
        whole.positions.insert(whole.positions.end(), match->positions.begin(), match->positions.end());
    }
    std::sort(whole.positions.begin(), whole.positions.end());
    return whole;
}

} // namespace

std::vector<ListRow> rowsMatching(const QString& query, const std::vector<ListRow>& rows) {
    constexpr std::size_t mostRows = 200;
    const QStringList words = query.split(' ', Qt::SkipEmptyParts);
    if (words.isEmpty())
        return rows;

    struct Found {
        const ListRow* row;
        FuzzyMatch match;

        auto rank() const {
            return std::tuple(!row->act, -match.score, row->kind != language::NameKind::Kernel, row->text.size());
        }
    };
    std::vector<Found> found;
    for (const ListRow& row : rows) {
        if (std::optional<FuzzyMatch> match = row.isHeading ? std::nullopt : matchRow(words, row))
            found.push_back({&row, std::move(*match)});
    }
    std::stable_sort(found.begin(), found.end(), [](const Found& a, const Found& b) { return a.rank() < b.rank(); });
    found.resize(std::min(found.size(), mostRows));

    std::vector<ListRow> result;
    result.reserve(found.size());
    for (Found& each : found)
        result.emplace_back(*each.row).matched = std::move(each.match.positions);
    return result;
}

} // namespace kp::ui

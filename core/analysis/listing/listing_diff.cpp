#include "core/analysis/listing/listing_diff.h"

#include "core/analysis/inspect/inspection.h"
#include "core/analysis/listing/listing_shapes.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <deque>

namespace kp {
namespace {

constexpr int none = ListingDiff::noLine;

/// For each part of `after`, the one of `before` that it continues: by symbol, by name, or as the only function left.
std::vector<int> partnersOf(const Listing& before, const Listing& after) {
    std::vector<int> partners(after.parts.size(), none);
    std::vector<bool> isTaken(before.parts.size());
    const auto pairBy = [&](const auto& keyOf, bool mustBeAlone) {
        std::map<std::string, std::array<std::deque<int>, 2>> groups;
        for (int part = 0; part < std::ssize(before.parts); ++part) {
            if (!isTaken[part])
                groups[keyOf(before.parts[part])][0].push_back(part);
        }
        for (int part = 0; part < std::ssize(after.parts); ++part) {
            if (partners[part] == none)
                groups[keyOf(after.parts[part])][1].push_back(part);
        }
        for (const auto& [key, sides] : groups) {
            if (mustBeAlone && sides[0].size() + sides[1].size() != 2)
                continue;
            for (std::size_t index = 0; index < std::min(sides[0].size(), sides[1].size()); ++index) {
                partners[sides[1][index]] = sides[0][index];
                isTaken[sides[0][index]] = true;
            }
        }
    };
    pairBy([](const ListingPart& part) { return part.symbol; }, false);
    pairBy([](const ListingPart& part) { return lastingName(part.symbol); }, false);
    pairBy([](const ListingPart& part) { return std::string(part.isFunction ? "function" : "variable"); }, true);
    return partners;
}

/// Lines of both listings that are yet to be matched with each other.
struct Gap {
    int beforeFirst = 0;
    int beforeEnd = 0;
    int afterFirst = 0;
    int afterEnd = 0;
};

class Differ {
public:
    Differ(const Listing& before, const Listing& after, const std::stop_token& stop)
        : m_before(before), m_after(after), m_stop(stop), m_beforeShapes(shapesOf(before)),
          m_afterShapes(shapesOf(after)), m_laterLines(before.lines.size(), none) {
        m_diff.changes.resize(after.lines.size());
        m_diff.formerLines.resize(after.lines.size(), none);
    }

    ListingDiff run() {
        const std::vector<int> partners = partnersOf(m_before, m_after);
        for (std::size_t index = 0; index < partners.size(); ++index) {
            if (partners[index] == none)
                continue;
            const ListingPart& former = m_before.parts[partners[index]];
            const ListingPart& part = m_after.parts[index];
            matchPart({static_cast<int>(former.first), static_cast<int>(former.end), static_cast<int>(part.first),
                       static_cast<int>(part.end)});
        }
        for (int line = 0; line < std::ssize(m_after.lines); ++line) {
            if (m_diff.formerLines[line] != none)
                m_laterLines[m_diff.formerLines[line]] = line;
        }
        noteChanges();
        noteRemovals();
        return std::move(m_diff);
    }

private:
    using Key = std::uint64_t LineShape::*;
    using Matches = std::vector<std::pair<int, int>>;

    /// Many instructions look alike without their registers, so those that compute the same value are matched first,
    /// unless one that has moved would then keep others apart.
    void matchPart(const Gap& whole) {
        Matches matches = refined({}, whole, &LineShape::text);
        if (std::ssize(matches) != whole.beforeEnd - whole.beforeFirst ||
            std::ssize(matches) != whole.afterEnd - whole.afterFirst) {
            Matches byValue = refined(refined({}, whole, &LineShape::value), whole, &LineShape::text);
            if (byValue.size() >= matches.size())
                matches = std::move(byValue);
        }
        for (const auto& [former, line] : refined(refined(matches, whole, &LineShape::operation), whole, nullptr))
            m_diff.formerLines[line] = former;
    }

    /// With more matches in the gaps between these.
    Matches refined(const Matches& matches, const Gap& whole, Key key) const {
        Matches more;
        Gap gap = whole;
        for (const auto& [former, line] : matches) {
            matchGap({gap.beforeFirst, former, gap.afterFirst, line}, key, more);
            more.emplace_back(former, line);
            gap.beforeFirst = former + 1;
            gap.afterFirst = line + 1;
        }
        matchGap(gap, key, more);
        return more;
    }

    /// Without a key, as many lines as there were have taken their places one by one.
    void matchGap(const Gap& gap, Key key, Matches& matches) const {
        if (gap.beforeFirst == gap.beforeEnd || gap.afterFirst == gap.afterEnd)
            return;
        if (m_stop.stop_requested())
            throw cancelled();
        const auto add = [&](int former, int line) {
            if (m_before.lines[former].kind == m_after.lines[line].kind)
                matches.emplace_back(former, line);
        };
        if (key != nullptr) {
            for (const AlignedLine& row : alignLines(keysOf(m_beforeShapes, gap.beforeFirst, gap.beforeEnd, key),
                                                     keysOf(m_afterShapes, gap.afterFirst, gap.afterEnd, key))) {
                if (!row.differs)
                    add(gap.beforeFirst + row.left - 1, gap.afterFirst + row.right - 1);
            }
        } else if (gap.beforeEnd - gap.beforeFirst == gap.afterEnd - gap.afterFirst) {
            for (int offset = 0; offset < gap.afterEnd - gap.afterFirst; ++offset)
                add(gap.beforeFirst + offset, gap.afterFirst + offset);
        }
    }

    static std::string keysOf(const std::vector<LineShape>& shapes, int first, int end, Key key) {
        std::string text;
        for (int line = first; line < end; ++line)
            text.append(fmt::format_int(shapes[line].*key).c_str()).push_back('\n');
        return text;
    }

    /// Whether an operand comes from another line, though both lines are in both listings. One that comes from an added
    /// line is no news: that line is marked.
    bool isRewired(int former, int line) const {
        const std::vector<int>& were = m_beforeShapes[former].inputs;
        const std::vector<int>& are = m_afterShapes[line].inputs;
        for (std::size_t index = 0; index < std::min(were.size(), are.size()); ++index) {
            const int was = were[index];
            const int is = are[index];
            if (was != none && is != none && m_laterLines[was] != none && m_diff.formerLines[is] != none &&
                m_laterLines[was] != is && m_beforeShapes[was].value != m_afterShapes[is].value)
                return true;
        }
        return false;
    }

    void noteChanges() {
        for (int line = 0; line < std::ssize(m_after.lines); ++line) {
            const LineKind kind = m_after.lines[line].kind;
            const int former = m_diff.formerLines[line];
            if (kind == LineKind::Layout)
                continue;
            if (former == none) {
                m_diff.changes[line] = LineChange::Added;
                m_diff.added += kind == LineKind::Instruction ? 1 : 0;
            } else if (m_beforeShapes[former].text != m_afterShapes[line].text || isRewired(former, line)) {
                m_diff.changes[line] = LineChange::Changed;
                m_diff.changed += kind == LineKind::Instruction ? 1 : 0;
            }
        }
    }

    void noteRemovals() {
        int next = 0;
        for (int former = 0; former < std::ssize(m_before.lines); ++former) {
            const LineKind kind = m_before.lines[former].kind;
            if (m_laterLines[former] != none) {
                next = m_laterLines[former] + 1;
            } else if (kind != LineKind::Layout) {
                m_diff.removals[next].push_back(former);
                m_diff.removed += kind == LineKind::Instruction ? 1 : 0;
            }
        }
    }

    const Listing& m_before;
    const Listing& m_after;
    const std::stop_token& m_stop;
    std::vector<LineShape> m_beforeShapes;
    std::vector<LineShape> m_afterShapes;
    std::vector<int> m_laterLines; ///< The inverse of formerLines.
    ListingDiff m_diff;
};

} // namespace

bool ListingDiff::isEmpty() const {
    return removals.empty() &&
           std::all_of(changes.begin(), changes.end(), [](LineChange change) { return change == LineChange::None; });
}

std::string ListingDiff::summary() const {
    if (added + removed == 0 && changed > 0)
        return counted(changed, "instruction") + " changed";
    if (added + removed == 0)
        return isEmpty() ? "No change" : "Same instructions";
    std::string text;
    if (added > 0)
        text += fmt::format("+{} ", groupDigits(added));
    if (removed > 0)
        text += fmt::format("−{} ", groupDigits(removed));
    text += added + removed == 1 ? "instruction" : "instructions";
    return changed > 0 ? fmt::format("{}, {} changed", text, groupDigits(changed)) : text;
}

ListingDiff diffListings(const Listing& before, const Listing& after, const std::stop_token& stop) {
    return Differ(before, after, stop).run();
}

std::string formerSymbol(const Listing& before, const Listing& after, std::string_view symbol) {
    const ListingPart* part = after.find(symbol);
    const int partner = part != nullptr ? partnersOf(before, after)[part - after.parts.data()] : none;
    return partner != none ? before.parts[partner].symbol : std::string();
}

} // namespace kp

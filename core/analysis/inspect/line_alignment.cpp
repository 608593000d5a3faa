#include "core/analysis/inspect/inspection.h"
#include "core/base/text.h"

#include <algorithm>
#include <unordered_map>

namespace kp {
namespace {

/// A place in both texts, counted in lines from 0.
struct Point {
    int left = 0;
    int right = 0;
};

/// The lines of one text that the other has too. Equal lines have equal codes.
struct Side {
    std::vector<int> codes;
    std::vector<int> lines; ///< Where each stands in the whole text.
};

/// Finds equal lines by Myers's search for the fewest edits, whose time grows with the square of their number. Past a
/// limit on edits it settles for less: lines that occur once on each side divide the texts, and within a part it
/// goes on from the furthest point that the search reached.
class Matcher {
public:
    Matcher(const std::vector<int>& left, const std::vector<int>& right, std::size_t codeCount)
        : m_left(left), m_right(right), m_codeCount(codeCount),
          m_mostEdits(
              static_cast<int>(std::clamp<std::size_t>(100'000'000 / (left.size() + right.size() + 1), 32, 2048))) {}

    std::vector<Point> match() {
        const Point end{static_cast<int>(m_left.size()), static_cast<int>(m_right.size())};
        const Point reached = search({}, end);
        if (reached.left == end.left && reached.right == end.right)
            return std::move(m_matches);
        m_matches.clear();
        Point from;
        for (const Point& anchor : anchors()) {
            matchPart(from, anchor);
            m_matches.push_back(anchor);
            from = {anchor.left + 1, anchor.right + 1};
        }
        matchPart(from, end);
        return std::move(m_matches);
    }

private:
    /// For each number of edits, how far left each diagonal has come; -1 for one that lies outside the part.
    using Fronts = std::vector<std::vector<int>>;

    void matchPart(Point from, Point to) {
        while (from.left < to.left && from.right < to.right)
            from = search(from, to);
    }

    /// Slot s after e edits is the diagonal with s deletions and e - s insertions. Gives where its run of equal lines
    /// starts, and the slot that it came from.
    static std::pair<int, int> stepInto(const Fronts& fronts, int edits, int slot, Point size) {
        if (edits == 0)
            return {0, 0};
        const std::vector<int>& earlier = fronts[edits - 1];
        const int diagonal = 2 * slot - edits;
        const int inserted = slot < edits && earlier[slot] - diagonal <= size.right ? earlier[slot] : -1;
        const int deleted =
            slot > 0 && earlier[slot - 1] >= 0 && earlier[slot - 1] < size.left ? earlier[slot - 1] + 1 : -1;
        return inserted >= deleted ? std::pair(inserted, slot) : std::pair(deleted, slot - 1);
    }

    /// Adds the matches on the way to the point that it returns, which is `to` unless that takes too many edits.
    Point search(Point from, Point to) {
        const Point size{to.left - from.left, to.right - from.right};
        Fronts fronts;
        int bestSlot = 0;
        int progress = -1;
        for (int edits = 0; edits <= m_mostEdits && progress < size.left + size.right; ++edits) {
            std::vector<int>& front = fronts.emplace_back(edits + 1, -1);
            progress = -1;
            for (int slot = 0; slot <= edits; ++slot) {
                int left = stepInto(fronts, edits, slot, size).first;
                if (left < 0)
                    continue;
                int right = left - (2 * slot - edits);
                for (;
                     left < size.left && right < size.right && m_left[from.left + left] == m_right[from.right + right];
                     ++left)
                    ++right;
                front[slot] = left;
                if (left + right > progress) {
                    progress = left + right;
                    bestSlot = slot;
                }
            }
        }
        addPath(fronts, bestSlot, from, size);
        const int left = fronts.back()[bestSlot];
        return {from.left + left, from.right + progress - left};
    }

    void addPath(const Fronts& fronts, int slot, Point from, Point size) {
        const auto known = static_cast<std::ptrdiff_t>(m_matches.size());
        for (auto edits = static_cast<int>(fronts.size()) - 1; edits >= 0; --edits) {
            const auto [start, earlierSlot] = stepInto(fronts, edits, slot, size);
            for (int left = fronts[edits][slot] - 1; left >= start; --left)
                m_matches.push_back({from.left + left, from.right + left - (2 * slot - edits)});
            slot = earlierSlot;
        }
        std::reverse(m_matches.begin() + known, m_matches.end());
    }

    std::vector<Point> linesThatOccurOnce() const {
        constexpr int absent = -1;
        constexpr int repeated = -2;
        const auto placesIn = [&](const std::vector<int>& codes) {
            std::vector<int> places(m_codeCount, absent);
            for (int line = 0; line < static_cast<int>(codes.size()); ++line)
                places[codes[line]] = places[codes[line]] == absent ? line : repeated;
            return places;
        };
        const std::vector<int> left = placesIn(m_left);
        const std::vector<int> right = placesIn(m_right);
        std::vector<Point> points;
        for (const int code : m_left) {
            if (left[code] >= 0 && right[code] >= 0)
                points.push_back({left[code], right[code]});
        }
        return points;
    }

    /// The longest chain of such lines that is in the same order on both sides.
    std::vector<Point> anchors() const {
        const std::vector<Point> points = linesThatOccurOnce();
        std::vector<int> chainEnds;
        std::vector<int> before;
        for (int index = 0; index < static_cast<int>(points.size()); ++index) {
            const auto longer = std::partition_point(chainEnds.begin(), chainEnds.end(),
                                                     [&](int end) { return points[end].right < points[index].right; });
            before.push_back(longer == chainEnds.begin() ? -1 : longer[-1]);
            if (longer == chainEnds.end())
                chainEnds.push_back(index);
            else
                *longer = index;
        }
        std::vector<Point> chain;
        for (int index = chainEnds.empty() ? -1 : chainEnds.back(); index >= 0; index = before[index])
            chain.push_back(points[index]);
        std::reverse(chain.begin(), chain.end());
        return chain;
    }

    const std::vector<int>& m_left;
    const std::vector<int>& m_right;
    std::size_t m_codeCount;
    int m_mostEdits;
    std::vector<Point> m_matches;
};

Side sharedLines(const std::vector<int>& own, const std::vector<int>& other, std::size_t codeCount) {
    std::vector<bool> isInOther(codeCount);
    for (const int code : other)
        isInOther[code] = true;
    Side side;
    for (int line = 0; line < static_cast<int>(own.size()); ++line) {
        if (isInOther[own[line]]) {
            side.codes.push_back(own[line]);
            side.lines.push_back(line);
        }
    }
    return side;
}

} // namespace

std::vector<AlignedLine> alignLines(std::string_view left, std::string_view right) {
    std::unordered_map<std::string_view, int> codes;
    const auto codesOf = [&](std::string_view text) {
        std::vector<int> coded;
        for (const std::string_view line : splitLines(text))
            coded.push_back(codes.try_emplace(line, static_cast<int>(codes.size())).first->second);
        return coded;
    };
    const std::vector<int> leftCodes = codesOf(left);
    const std::vector<int> rightCodes = codesOf(right);
    const Side leftShared = sharedLines(leftCodes, rightCodes, codes.size());
    const Side rightShared = sharedLines(rightCodes, leftCodes, codes.size());

    std::vector<AlignedLine> rows;
    Point done;
    // Lines without a match stand beside each other, as far as both sides have any.
    const auto addRowsUpTo = [&](Point end) {
        while (done.left < end.left || done.right < end.right) {
            AlignedLine row{done.left < end.left ? ++done.left : 0, done.right < end.right ? ++done.right : 0};
            row.differs = row.left == 0 || row.right == 0 || leftCodes[row.left - 1] != rightCodes[row.right - 1];
            rows.push_back(row);
        }
    };
    for (const Point& match : Matcher(leftShared.codes, rightShared.codes, codes.size()).match()) {
        addRowsUpTo({leftShared.lines[match.left], rightShared.lines[match.right]});
        addRowsUpTo({done.left + 1, done.right + 1});
    }
    addRowsUpTo({static_cast<int>(leftCodes.size()), static_cast<int>(rightCodes.size())});
    return rows;
}

} // namespace kp

#include "core/data/thumbnail.h"

#include "core/base/error.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

struct Tally {
    double sum = 0; ///< A NaN or an infinity stays in it.
    double lowest = std::numeric_limits<double>::infinity();
    double highest = -std::numeric_limits<double>::infinity();
    std::uint64_t count = 0;

    void add(std::span<const double> values) {
        for (const double value : values) {
            sum += value;
            if (std::isfinite(value)) {
                lowest = std::min(lowest, value);
                highest = std::max(highest, value);
            }
        }
        count += values.size();
    }
};

/// The first of `total` things that falls in part `part` of `parts`.
std::uint64_t startOf(std::uint64_t part, std::uint64_t parts, std::uint64_t total) {
    return (part * total + parts - 1) / parts;
}

class ThumbnailMaker {
public:
    ThumbnailMaker(ValueSource& source, const Viewport& view, const std::stop_token& stop)
        : m_source(source), m_layout(source.layout()), m_view(view), m_stop(stop),
          m_isExact(view.isExact || !view.isLarge(m_layout.cellBytes)) {}

    void appendRow(std::uint32_t pixelRow, std::vector<double>& values) {
        const std::size_t lanes = m_layout.lanes.size();
        m_tallies.assign(m_view.pixelsAcross * lanes, {});
        const std::uint64_t first = m_view.top + startOf(pixelRow, m_view.pixelsDown, m_view.height);
        const std::uint64_t end = m_view.top + startOf(pixelRow + 1, m_view.pixelsDown, m_view.height);
        for (std::uint64_t row = first; m_isExact && row < end; ++row)
            add(row, 0, m_view.width);
        if (!m_isExact)
            addSome(first);
        for (std::size_t index = 0; index < m_tallies.size(); ++index) {
            if (m_tallies[index].count == 0 && !m_isExact && index >= lanes)
                m_tallies[index] = m_tallies[index - lanes];
            const Tally& tally = m_tallies[index];
            if (m_view.wantsRange)
                values.insert(values.end(), {tally.lowest, tally.highest});
            values.push_back(tally.count == 0 ? noValue : tally.sum / static_cast<double>(tally.count));
        }
    }

private:
    void addSome(std::uint64_t row) {
        constexpr std::uint64_t budgetBytes = 48U << 20U;
        constexpr std::uint64_t mostReads = 2048;
        const std::uint64_t affordable = budgetBytes / m_view.pixelsDown / m_layout.cellBytes;
        if (m_view.width <= affordable)
            return add(row, 0, m_view.width);
        const std::uint64_t runs = std::clamp<std::uint64_t>(mostReads / m_view.pixelsDown, 1, m_view.pixelsAcross);
        for (std::uint64_t run = 0; run < runs; ++run) {
            const std::uint64_t start = startOf(run, runs, m_view.width);
            add(row, start, std::min(m_view.width, start + std::max<std::uint64_t>(1, affordable / runs / 4)));
        }
    }

    /// The columns are counted from the viewport's left.
    void add(std::uint64_t row, std::uint64_t column, std::uint64_t end) {
        const std::uint64_t origin = row * m_layout.columns + m_view.left;
        end = std::min(end, m_layout.cells - std::min(origin, m_layout.cells));
        const std::uint64_t batch = std::max<std::uint64_t>(1, (256U << 10U) / m_layout.cellBytes);
        // Narrow rows lie close together, and one read serves many.
        const std::uint64_t ahead = m_isExact && m_layout.columns < batch / 4 ? batch : 0;
        for (; column < end; column += batch) {
            throwIfStopped(m_stop);
            for (std::size_t lane = 0; lane < m_layout.lanes.size(); ++lane)
                spread(m_source.values(origin + column, std::min(batch, end - column), lane, ahead), column, lane);
        }
    }

    void spread(std::span<const double> values, std::uint64_t column, std::size_t lane) {
        const bool isWhole = m_view.pixelsAcross == m_view.width;
        for (std::uint64_t pixel = column * m_view.pixelsAcross / m_view.width; !values.empty(); ++pixel) {
            const std::uint64_t own = isWhole ? 1 : startOf(pixel + 1, m_view.pixelsAcross, m_view.width) - column;
            const std::size_t count = std::min<std::uint64_t>(values.size(), own);
            m_tallies[pixel * m_layout.lanes.size() + lane].add(values.first(count));
            values = values.subspan(count);
            column += count;
        }
    }

    ValueSource& m_source;
    const PictureLayout& m_layout;
    const Viewport& m_view;
    const std::stop_token& m_stop;
    bool m_isExact;
    std::vector<Tally> m_tallies;
};

} // namespace

std::vector<double> makeThumbnail(ValueSource& source, const Viewport& viewport, const std::stop_token& stop) {
    const PictureLayout& layout = source.layout();
    constexpr std::uint64_t mostValues = 1U << 26U;
    const std::uint64_t count = std::uint64_t{viewport.pixelsAcross} * viewport.pixelsDown * layout.lanes.size() *
                                (viewport.wantsRange ? 3 : 1);
    if (viewport.left + viewport.width > layout.columns || viewport.top + viewport.height > layout.rows() ||
        viewport.pixelsAcross > viewport.width || viewport.pixelsDown > viewport.height || count > mostValues)
        throw badInput("That part of the buffer cannot be shown.");
    std::vector<double> values;
    values.reserve(count);
    ThumbnailMaker maker(source, viewport, stop);
    for (std::uint32_t row = 0; count > 0 && row < viewport.pixelsDown; ++row)
        maker.appendRow(row, values);
    return values;
}

} // namespace kp

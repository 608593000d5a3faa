#include "core/report/access_figure.h"

#include "core/analysis/access/access_explanation.h"
#include "core/base/files.h"

#include <algorithm>
#include <map>
#include <span>

namespace kp {
namespace {

constexpr double cellWidth = 20;
constexpr int lanesBottom = 34;
constexpr int unitsTop = 94;

Html cell(double place, int top, const char* tone) {
    return Html::of(R"(<g class="{}"><rect x="{}" y="{}" width="{}" height="14" rx="2"/></g>)", tone,
                    place * cellWidth + 1, top, cellWidth - 2);
}

Html accessFigure(const LineProfile& line, const WarpAccess& access) {
    const AccessExplanation explanation = explain(access);
    const bool isShared = access.pattern.space == MemorySpace::Shared;
    // Every bank has its place. Of the sectors, only those that are used have one.
    std::map<std::uint64_t, const char*> units;
    for (std::uint64_t bank = 0; isShared && bank < bankCount; ++bank)
        units[bank] = "unused";
    for (const LanePlace& lane : explanation.lanes)
        units[lane.unit] = lane.isWasteful ? "heat" : "good";
    const double first = static_cast<double>(warpLanes - units.size()) / 2;
    Html shapes;
    for (double place = first; const auto& [unit, tone] : units)
        shapes.add("{}", cell(place++, unitsTop, tone));
    for (const LanePlace& lane : explanation.lanes) {
        const double target = first + static_cast<double>(std::distance(units.begin(), units.find(lane.unit)));
        shapes.add(R"({}<g class="{}"><polyline points="{},{} {},{}"/></g>)", cell(lane.lane, lanesBottom - 14, "lane"),
                   lane.isWasteful ? "heat" : "good", (lane.lane + 0.5) * cellWidth, lanesBottom,
                   (target + 0.5) * cellWidth, unitsTop);
    }
    return Html::of(
        R"(<figure class="access"><figcaption><b>{}:{}, {} of {}: {}</b></figcaption>)"
        R"(<svg viewBox="0 0 {} 130" role="img"><text y="13">Lanes of one warp</text>{}<text y="125">{}</text></svg>)"
        "<figcaption>{} {}</figcaption></figure>",
        fs::path(line.file).filename().string(), line.line, nameOf(access.pattern.kind), access.array,
        explanation.headline, warpLanes * cellWidth, shapes,
        isShared ? "Banks of shared memory" : "Sectors of 32 bytes in which they start", explanation.sentence,
        explanation.advice);
}

} // namespace

Html accessFigures(const Profile& profile) {
    constexpr std::size_t mostShown = 4;
    std::vector<std::pair<const LineProfile*, const WarpAccess*>> all;
    for (const LineProfile& line : profile.lines) {
        if (!line.examples.empty())
            all.emplace_back(&line, &line.examples.front());
    }
    std::ranges::stable_sort(all, std::greater(), [](const auto& each) {
        const AccessCost cost = costOf(each.second->pattern);
        return cost.actual - cost.ideal;
    });
    Html html;
    for (const auto& [line, access] : std::span(all).first(std::min(all.size(), mostShown)))
        html.add("{}", accessFigure(*line, *access));
    return html;
}

} // namespace kp

#include "ui/playground/profile/profile_text.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"

#include <QObject>

namespace kp::ui {
namespace {

double wasteFactor(const Traffic& traffic) {
    return average(traffic.actual, traffic.ideal);
}

Traffic worseTraffic(const Counts& counts) {
    const Traffic global = counts.traffic(MemorySpace::Global);
    const Traffic shared = counts.traffic(MemorySpace::Shared);
    return wasteFactor(shared) > wasteFactor(global) ? shared : global;
}

Traffic allTraffic(const Counts& counts) {
    return counts.traffic(MemorySpace::Global) += counts.traffic(MemorySpace::Shared);
}

std::uint64_t excessOf(const Traffic& traffic) {
    return traffic.actual - std::min(traffic.actual, traffic.ideal);
}

QString shareText(const Counts& counts, const Counts& total) {
    const double percent = 100 * average(counts.instructions, total.instructions);
    return percent < 1 ? "<1%" : QString::number(percent, 'f', 0) + '%';
}

QString describe(const Traffic& traffic, MemorySpace space, AccessKind kind) {
    const bool isGlobal = space == MemorySpace::Global;
    return QObject::tr("%1: %2 %3 each, ideal %4")
        .arg(toQt(counted(traffic.requests, fmt::format("{} {}", nameOf(space), nameOf(kind)))),
             figureText(average(traffic.actual, traffic.requests)),
             isGlobal ? QObject::tr("sectors") : QObject::tr("wavefronts"),
             figureText(average(traffic.ideal, traffic.requests)));
}

} // namespace

double average(std::uint64_t total, std::uint64_t count) {
    return count > 0 ? static_cast<double>(total) / static_cast<double>(count) : 0;
}

QString figureText(double value) {
    const QString text = QString::number(value, 'f', 1);
    return text.endsWith(".0") ? text.chopped(2) : text;
}

bool isWasteful(const Traffic& traffic) {
    return wasteFactor(traffic) > 1.05;
}

QString wasteText(const Traffic& traffic) {
    return figureText(wasteFactor(traffic)) + "×";
}

QString describe(const Counts& counts, const Counts& total) {
    QStringList lines{
        QObject::tr("%1, %2 of all")
            .arg(toQt(counted(counts.instructions, "warp instruction")), shareText(counts, total)),
        QObject::tr("%1 of 32 lanes active").arg(figureText(average(counts.activeLanes, counts.instructions)))};
    for (const auto& space : enumNames(MemorySpace{})) {
        for (const auto& kind : enumNames(AccessKind{})) {
            if (const Traffic& traffic = counts.traffic(space.first, kind.first); traffic.requests > 0)
                lines << describe(traffic, space.first, kind.first);
        }
    }
    return lines.join('\n');
}

const LineProfile* mostWastefulLine(const Profile& profile) {
    const auto rank = [](const LineProfile& line) {
        const Traffic traffic = allTraffic(line.counts);
        return std::tuple(excessOf(traffic), traffic.actual, line.counts.instructions);
    };
    const auto worst = std::max_element(profile.lines.begin(), profile.lines.end(),
                                        [&](const auto& left, const auto& right) { return rank(left) < rank(right); });
    return worst != profile.lines.end() ? &*worst : nullptr;
}

std::vector<LineHeat> heatOf(const Profile& profile, const SourceLines& lines) {
    std::uint64_t mostInstructions = 0;
    std::uint64_t mostExcess = 0;
    for (const LineProfile& line : profile.lines) {
        mostInstructions = std::max(mostInstructions, line.counts.instructions);
        mostExcess = std::max(mostExcess, excessOf(allTraffic(line.counts)));
    }

    const Counts total = profile.total();
    std::vector<LineHeat> heat;
    for (const LineProfile& line : profile.lines) {
        const SourcePlace place = placeOf(line.file, line.line);
        const Traffic worse = worseTraffic(line.counts);
        const bool wastes = isWasteful(worse);
        heat.push_back({.place = place,
                        .source = lines.at(place),
                        .level = wastes ? average(excessOf(allTraffic(line.counts)), mostExcess)
                                        : average(line.counts.instructions, mostInstructions),
                        .isWasteful = wastes,
                        .label = wastes ? wasteText(worse) : shareText(line.counts, total),
                        .toolTip = describe(line.counts, total)});
    }
    return heat;
}

} // namespace kp::ui

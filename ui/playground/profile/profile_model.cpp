#include "ui/playground/profile/profile_model.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/playground/profile/profile_text.h"

namespace kp::ui {
namespace {

bool isTraffic(int column) {
    return column == ProfileModel::GlobalSectors || column == ProfileModel::SharedWavefronts;
}

Traffic trafficIn(const Counts& counts, int column) {
    return counts.traffic(column == ProfileModel::GlobalSectors ? MemorySpace::Global : MemorySpace::Shared);
}

double valueIn(const Counts& counts, int column) {
    if (isTraffic(column))
        return average(trafficIn(counts, column).actual, trafficIn(counts, column).requests);
    return column == ProfileModel::ActiveLanes ? average(counts.activeLanes, counts.instructions)
                                               : static_cast<double>(counts.instructions);
}

Qt::Alignment alignmentOf(int column) {
    return (column == ProfileModel::Source ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter;
}

} // namespace

void ProfileModel::setProfile(Profile profile, SourceLines lines, const std::filesystem::path& source) {
    beginResetModel();
    m_profile = std::move(profile);
    m_total = m_profile.total();
    m_lines = std::move(lines);
    m_source = source.lexically_normal();
    m_largest = {};
    for (const LineProfile& line : m_profile.lines) {
        for (const Column column : {Instructions, GlobalSectors, SharedWavefronts})
            m_largest.at(column) = std::max(m_largest.at(column), valueIn(line.counts, column));
    }
    m_largest.at(ActiveLanes) = warpLanes;
    endResetModel();
}

const LineProfile& ProfileModel::at(const QModelIndex& index) const {
    return m_profile.lines.at(static_cast<std::size_t>(index.row()));
}

QString ProfileModel::sourceOf(const LineProfile& line) const {
    return line.line > 0 ? m_lines.at(placeOf(line.file, line.line)) : tr("(code without a line)");
}

QModelIndex ProfileModel::find(const SourcePlace& place) const {
    const auto found = std::find_if(m_profile.lines.begin(), m_profile.lines.end(),
                                    [&](const LineProfile& each) { return placeOf(each.file, each.line) == place; });
    return found != m_profile.lines.end() ? index(static_cast<int>(found - m_profile.lines.begin()), Line)
                                          : QModelIndex();
}

int ProfileModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_profile.lines.size());
}

int ProfileModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ProfileModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const LineProfile& line = at(index);
    const int column = index.column();
    switch (role) {
    case Qt::DisplayRole:
        return text(line, column);
    case Qt::ToolTipRole:
        return plainToolTip(column > Source ? describe(line.counts, m_total)
                                            : placeText(placeOf(line.file, line.line)) + "  " + sourceOf(line));
    case Qt::TextAlignmentRole:
        return QVariant::fromValue(alignmentOf(column));
    case RawValue:
        if (column == Line) // The profile comes by file and line.
            return index.row();
        return column == Source ? QVariant(sourceOf(line)) : QVariant(valueIn(line.counts, column));
    case BarLength:
    case WasteLength:
        return barLength(line.counts, column, role);
    default:
        return {};
    }
}

QVariant ProfileModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    const std::array<std::pair<QString, QString>, ColumnCount> titles{{
        {tr("Line"), {}},
        {tr("Source"), tr("Library code counts towards the line that called it")},
        {tr("Warp\ninstructions"), tr("PTX instructions, one for each warp that reached them")},
        {tr("Active\nlanes"), tr("How many of a warp's 32 lanes took part, on average")},
        {tr("Sectors per\nrequest / ideal"), tr("Global memory moves in sectors of 32 bytes")},
        {tr("Wavefronts per\nrequest / ideal"), tr("Shared memory serves one word of each bank in a wavefront")},
    }};
    const auto& [title, meaning] = titles.at(static_cast<std::size_t>(section));
    if (role == Qt::TextAlignmentRole)
        return QVariant::fromValue(alignmentOf(section));
    if (role == Qt::ToolTipRole)
        return meaning;
    if (role == Qt::InitialSortOrderRole)
        return section > Source && section != ActiveLanes ? Qt::DescendingOrder : Qt::AscendingOrder;
    return role == Qt::DisplayRole ? title : QVariant();
}

QString ProfileModel::text(const LineProfile& line, int column) const {
    const SourcePlace place = placeOf(line.file, line.line);
    switch (column) {
    case Line:
        return line.line > 0 ? QString::number(line.line) : QString();
    case Source:
        return place.file == m_source || line.line == 0 ? sourceOf(line)
                                                        : pathText(place.file.filename()) + ": " + sourceOf(line);
    case Instructions:
        return toQt(groupDigits(line.counts.instructions));
    case ActiveLanes:
        return figureText(valueIn(line.counts, column));
    default:
        const Traffic traffic = trafficIn(line.counts, column);
        if (traffic.requests == 0)
            return {};
        return figureText(valueIn(line.counts, column)) + " / " + figureText(average(traffic.ideal, traffic.requests));
    }
}

QVariant ProfileModel::barLength(const Counts& counts, int column, int role) const {
    if (column <= Source || valueIn(counts, column) == 0)
        return {};
    const double length = valueIn(counts, column) / m_largest.at(static_cast<std::size_t>(column));
    if (role == BarLength)
        return length;
    const Traffic traffic = trafficIn(counts, column);
    return isTraffic(column) && isWasteful(traffic) ? length * (1 - average(traffic.ideal, traffic.actual)) : 0.0;
}

} // namespace kp::ui

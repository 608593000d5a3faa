#include "ui/playground/buffers/buffer_model.h"

#include "core/data/lane_values.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"
#include <cmath>

namespace kp::ui {

BufferModel::BufferModel(BufferSource& source, QObject* parent) : QAbstractTableModel(parent), m_source(source) {}

void BufferModel::setBuffer(ShownBuffer shown) {
    BufferLayout layout(shown.spec);
    const bool keepsLayout = layout == m_layout;
    if (!keepsLayout) {
        beginResetModel();
        m_layout = std::move(layout);
        m_firstRow = 0;
    }
    m_shown = std::move(shown);
    m_hasFailed = false;
    m_reads.renew();
    m_pages.clear();

    if (keepsLayout)
        announceValues();
    else
        endResetModel();
}

void BufferModel::setFirstPage(Bytes page) {
    if (!page.empty())
        m_pages[{BufferLayer::After, 0}] = std::move(page);
}

void BufferModel::moveToRow(std::uint64_t row) {
    const std::uint64_t first = row - row % stretchRows;
    if (first == m_firstRow || row >= m_layout.rows())
        return;
    beginResetModel();
    m_firstRow = first;
    endResetModel();
}

QModelIndex BufferModel::reveal(std::uint64_t element) {
    const TableCell cell = m_layout.cellOf(element);
    moveToRow(cell.row);
    return index(static_cast<int>(cell.row - m_firstRow), cell.column);
}

int BufferModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(std::min(stretchRows, m_layout.rows() - m_firstRow));
}

int BufferModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : m_layout.columns();
}

QVariant BufferModel::data(const QModelIndex& index, int role) const {
    const auto place = index.isValid()
                           ? m_layout.at({m_firstRow + static_cast<std::uint64_t>(index.row()), index.column()})
                           : std::nullopt;
    if (!place)
        return {};
    if (role == Qt::TextAlignmentRole)
        return (Qt::AlignRight | Qt::AlignVCenter).toInt();
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::ForegroundRole && role != Qt::BackgroundRole)
        return {};
    const Cell cell = cellAt(*place);
    if (role == Qt::ForegroundRole)
        return theme().color(cell.isMarked ? Tone::Danger : cell.tone);
    if (role == Qt::BackgroundRole)
        return cell.isMarked ? QVariant(translucent(theme().danger, 0.14F)) : QVariant();
    if (role == Qt::DisplayRole)
        return toQt(cell.text);
    return plainToolTip(
        toQt(fmt::format("{} = {}{}", m_shown.spec.placeOf(place->element, place->lane), cell.text, cell.remark)));
}

BufferModel::Cell BufferModel::cellAt(ElementLane place) const {
    using enum BufferLayer;
    const BufferLayer first = m_shown.layers.front();
    const bool isPair = m_shown.layers.size() > 1;
    const Lane& lane = m_shown.spec.element.lanes[place.lane];
    const bool isJudged = place.lane < m_shown.allowances.size() &&
                          (first == After || first == Deviation || (isPair && first == Expected));
    const bool hasOther = isJudged || isPair || m_shown.isDifference();
    const std::uint8_t* own = bytesOf(hasOther ? After : first, place.element);
    const std::uint8_t* other =
        hasOther ? bytesOf(first == Before || first == Change ? Before : Expected, place.element) : nullptr;
    if (own == nullptr || (other == nullptr && first != After && hasOther))
        return {};
    const auto numberAt = [&](const std::uint8_t* element) {
        double value = 0;
        loadLane(element, m_shown.spec.element.size, lane, {&value, 1});
        return value;
    };
    Cell cell{formatScalar(lane.scalar, own + lane.offset), Tone::Normal, !std::isfinite(numberAt(own))};
    const std::string otherText = other != nullptr ? formatScalar(lane.scalar, other + lane.offset) : "";
    if (isJudged && other != nullptr && !m_shown.allowances[place.lane].accepts(numberAt(own), numberAt(other))) {
        cell.isMarked = true;
        cell.remark = fmt::format(", where {} was expected", otherText);
    }
    if (m_shown.isDifference())
        cell.text = valueText(numberAt(own) - numberAt(other), lane.scalar).toStdString();
    if (isPair ? cell.text == otherText : cell.text == "0")
        cell.tone = Tone::Faint;
    else if (isPair)
        cell.text = fmt::format("{} → {}", otherText, cell.text);
    return cell;
}

QVariant BufferModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role == Qt::TextAlignmentRole)
        return (Qt::AlignRight | Qt::AlignVCenter).toInt();
    const bool isRow = orientation == Qt::Vertical;
    if (role != Qt::DisplayRole || section < 0 || section >= (isRow ? rowCount() : columnCount()))
        return {};
    return toQt(isRow ? m_layout.rowName(m_firstRow + static_cast<std::uint64_t>(section))
                      : m_layout.columnName(section));
}

const std::uint8_t* BufferModel::bytesOf(BufferLayer layer, std::uint64_t element) const {
    const std::uint64_t perPage = pageElements(m_shown.spec);
    const auto page = m_pages.find({layer, element / perPage});
    if (page == m_pages.end()) {
        // Qt asks through a const function, and fetching changes nothing that it has been told.
        const_cast<BufferModel*>(this)->fetch(layer, element / perPage);
        return nullptr;
    }
    const std::uint64_t offset = element % perPage * m_shown.spec.element.size;
    return offset + m_shown.spec.element.size <= page->second.size() ? &page->second[offset] : nullptr;
}

void BufferModel::fetch(BufferLayer layer, std::uint64_t page) {

    if (m_hasFailed)
        return;

    m_pages[{layer, page}] = {};
    const std::uint64_t first = page * pageElements(m_shown.spec);
    m_source.readElements(
        {m_shown.index, layer, first, std::min(pageElements(m_shown.spec), m_shown.spec.elementCount() - first)},
        m_reads.token(),
        [this, layer, page](Bytes bytes) { // Only here, since a cell that is being read may point into a page.
            constexpr std::size_t mostPages = 512;
            if (m_pages.size() > mostPages)
                std::erase_if(m_pages, [](const auto& each) { return !each.second.empty(); });
            m_pages[{layer, page}] = std::move(bytes);
            announceValues();
        },
        [this](const Error& failure) {
            m_hasFailed = true;
            m_reads.renew();
            Q_EMIT readFailed(failure.what());
        });
}

void BufferModel::announceValues() {
    if (rowCount() == 0)
        return;
    Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1),
                       {Qt::DisplayRole, Qt::ForegroundRole, Qt::BackgroundRole});
}

} // namespace kp::ui

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/playground/profile/picture_style.h"

#include <QPainter>

#include <map>
#include <set>

namespace kp::ui {
namespace {

constexpr qreal indexHeight = 21;
constexpr qreal gapShare = 0.36; ///< Of a sector's width, for the memory that is left out between two.
constexpr qreal widestGap = 26;
constexpr qreal radius = 3;

/// The sectors that a request fetches, side by side. Bytes run across a wide sector, and down a narrow one.
class SectorDiagram : public MemoryDiagram {
public:
    SectorDiagram(const WarpAccess& access, const AccessExplanation& explanation, const QRectF& room)
        : m_access(access), m_explanation(explanation) {
        for (const LanePlace& place : explanation.lanes) {
            m_sectors[place.unit].offsets.insert(place.offset);
            m_sectors[place.unit].isWasteful |= place.isWasteful;
        }
        layOut(room);
    }

    Landing landingOf(const LanePlace& place) const override {
        const Sector& sector = m_sectors.at(place.unit);
        const QRectF cell = cellOf(sector, place.offset);
        if (!m_isUpright)
            return {{cell.topLeft(), cell.topRight()}, cell};
        const qreal share = sector.box.width() / static_cast<qreal>(sector.offsets.size());
        const auto rank = static_cast<qreal>(std::distance(sector.offsets.begin(), sector.offsets.find(place.offset)));
        const qreal left = sector.box.left() + rank * share;
        return {{left + share / 4, m_row.top(), left + 3 * share / 4, m_row.top()}, cell};
    }

    void paint(QPainter& painter, LitLane lit) const override {
        drawRowTitle(painter, m_row, QObject::tr("Sectors"));
        for (const auto& [number, sector] : m_sectors) {
            paintSector(painter, sector);
            if (const auto next = m_sectors.upper_bound(number); next != m_sectors.end() && next->first > number + 1)
                paintGap(painter, sector.box.right(), next->second.box.left());
        }
        for (const LanePlace& place : m_explanation.lanes) {
            if (lit != place.lane)
                paintBytes(painter, place, emphasisOf(place.lane, lit));
        }
        for (const LanePlace& place : m_explanation.lanes) {
            if (lit == place.lane) // Last, since other lanes may want the same bytes.
                paintBytes(painter, place, 1);
        }
        paintIndices(painter);
    }

    std::pair<QString, QString> legend() const override {
        std::uint64_t used = 0;
        for (const auto& [number, sector] : m_sectors)
            used += sector.offsets.size() * m_access.pattern.bytesPerLane;
        const std::uint64_t unused = m_sectors.size() * sectorBytes - used;
        return {QObject::tr("%1 used").arg(toQt(counted(used, "byte"))),
                unused > 0 ? QObject::tr("%1 moved for nothing").arg(toQt(counted(unused, "byte"))) : QString()};
    }

    QString describe(const LanePlace& place) const override { return QObject::tr("sector %1").arg(place.unit); }

private:
    struct Sector {
        std::set<std::uint64_t> offsets;
        bool isWasteful = false;
        QRectF box;
    };

    void layOut(const QRectF& room) {
        const auto isAfterGap = [this](std::uint64_t number) {
            return number != m_sectors.begin()->first && !m_sectors.contains(number - 1);
        };
        const auto count = static_cast<qreal>(m_sectors.size());
        const auto gaps = static_cast<qreal>(std::count_if(m_sectors.begin(), m_sectors.end(),
                                                           [&](const auto& each) { return isAfterGap(each.first); }));
        const qreal lanesPerSector = static_cast<qreal>(sectorBytes) / m_access.pattern.bytesPerLane;
        const qreal gap = std::min(widestGap, gapShare * room.width() / (count + gapShare * gaps));
        const qreal widest = room.width() / warpLanes * std::max(8.0, lanesPerSector);
        const qreal width = std::min(widest, (room.width() - gaps * gap) / count);

        m_isUpright = width / lanesPerSector < 4;
        const qreal height = std::min(m_isUpright ? 72.0 : 36.0, 0.42 * room.height());
        m_row = {room.left(), room.bottom() - indexHeight - height, room.width(), height};
        const qreal seam = std::clamp(0.075 * width, 1.2, 14.0);
        qreal left = room.center().x() - (count * width + gaps * gap) / 2;
        for (auto& [number, sector] : m_sectors) {
            left += isAfterGap(number) ? gap : 0;
            sector.box = QRectF(left, m_row.top(), width, height).adjusted(seam, 0, -seam, 0);
            left += width;
        }
    }

    QRectF cellOf(const Sector& sector, std::uint64_t offset) const {
        const qreal start = static_cast<qreal>(offset % sectorBytes) / sectorBytes;
        const qreal length = static_cast<qreal>(m_access.pattern.bytesPerLane) / sectorBytes;
        const QRectF& box = sector.box;
        if (m_isUpright)
            return {box.left(), box.top() + start * box.height(), box.width(), length * box.height()};
        return QRectF(box.left() + start * box.width(), box.top(), length * box.width(), box.height())
            .adjusted(0.4, 0, -0.4, 0);
    }

    void paintSector(QPainter& painter, const Sector& sector) const {
        const QColor color = sector.isWasteful ? theme().heat : theme().strongStroke;
        const bool isFull = sector.offsets.size() * m_access.pattern.bytesPerLane == sectorBytes;
        if (!isFull) {
            fillRounded(painter, sector.box, translucent(color, 0.07F), radius, QPen(translucent(color, 0.55F), 0.8));
            hatch(painter, sector.box, translucent(color, 0.4F), radius);
        }
        const qreal below = sector.box.bottom() + 2.5;
        const std::array<QPointF, 4> bracket{{{sector.box.left(), below},
                                              {sector.box.left(), below + 2.5},
                                              {sector.box.right(), below + 2.5},
                                              {sector.box.right(), below}}};
        painter.setPen(QPen(theme().strongStroke, 0.9, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawPolyline(bracket.data(), static_cast<int>(bracket.size()));
    }

    void paintGap(QPainter& painter, qreal left, qreal right) const {
        const qreal pitch = std::min(4.0, (right - left) / 4.2);
        for (const int dot : {-1, 0, 1}) {
            const QPointF centre((left + right) / 2 + dot * pitch, m_row.center().y());
            const QPointF corner(0.27 * pitch, 0.27 * pitch);
            fillRounded(painter, {centre - corner, centre + corner}, theme().faintText, pitch);
        }
    }

    void paintBytes(QPainter& painter, const LanePlace& place, float emphasis) const {
        fillRounded(painter, landingOf(place).cell,
                    blend(theme().content, laneColor(place.lane, place.isWasteful), emphasis), 2);
    }

    /// The elements that are used in each sector; where room is short, only the first, and only for some sectors.
    void paintIndices(QPainter& painter) const {
        const QFont font = pictureFont(TextRole::SmallCode, 10);
        const QRectF row(m_row.left(), m_row.bottom() + 7, m_row.width(), indexHeight - 7);
        const auto firstOf = [this](const Sector& sector) { return indexOf(*sector.offsets.begin()); };
        const auto rangeOf = [&](const Sector& sector) {
            const QString last = indexOf(*sector.offsets.rbegin());
            return last == firstOf(sector) ? last : firstOf(sector) + " … " + last;
        };
        const auto widthOf = [&](const QString& text) { return QFontMetricsF(font).horizontalAdvance(text); };
        const bool hasRoom = std::all_of(m_sectors.begin(), m_sectors.end(), [&](const auto& each) {
            return widthOf(rangeOf(each.second)) <= each.second.box.width();
        });
        drawRowTitle(painter, row, QObject::tr("Index"));
        const qreal widest = widthOf(firstOf(m_sectors.rbegin()->second));
        qreal free = 0;
        for (const auto& [number, sector] : m_sectors) {
            const qreal left = sector.box.center().x() - widest / 2;
            if (left < free || left + widest > row.right() + space::medium)
                continue;
            drawLabel(painter, {left, row.top(), widest, row.height()}, hasRoom ? rangeOf(sector) : firstOf(sector),
                      font, theme().mutedText);
            free = left + widest + space::small;
        }
    }

    QString indexOf(std::uint64_t offset) const {
        return QString("[%1]").arg(offset / std::max(1U, m_access.elementBytes));
    }

    const WarpAccess& m_access;
    const AccessExplanation& m_explanation;
    std::map<std::uint64_t, Sector> m_sectors;
    QRectF m_row;
    bool m_isUpright = false;
};

} // namespace

std::unique_ptr<MemoryDiagram> makeSectorDiagram(const WarpAccess& access, const AccessExplanation& explanation,
                                                 const QRectF& room) {
    return std::make_unique<SectorDiagram>(access, explanation, room);
}

} // namespace kp::ui

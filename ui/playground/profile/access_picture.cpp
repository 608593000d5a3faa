#include "ui/playground/profile/access_picture.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/playground/profile/picture_style.h"

#include <QPainter>
#include <QPainterPath>

#include <cmath>

namespace kp::ui {
namespace {

constexpr QSizeF naturalSize(620, 330);
constexpr qreal headingHeight = 24;
constexpr qreal sourceHeight = 22;
constexpr qreal laneHeight = 20;
constexpr qreal legendHeight = 20;
constexpr qreal tallestDiagram = 340;
constexpr qreal adviceIndent = 20;
constexpr int wrapping = int{Qt::TextWordWrap} | int{Qt::AlignLeft};

/// Text grows more slowly than the room does, so that the diagram gains the most.
qreal scaleFor(const QSizeF& size) {
    const qreal fit = std::min(size.width() / naturalSize.width(), size.height() / naturalSize.height());
    return fit > 1 ? std::pow(fit, 0.72) : std::max(fit, 0.1);
}

QFont proseFont() {
    return pictureFont(TextRole::Body, 12);
}

qreal heightOf(const std::string& prose, qreal width) {
    return prose.empty() ? 0
                         : QFontMetricsF(proseFont()).boundingRect({0, 0, width, 0}, wrapping, toQt(prose)).height();
}

QString indexText(const Dim3& index) {
    return QString("(%1,%2,%3)").arg(index.x).arg(index.y).arg(index.z);
}

} // namespace

AccessPicture::AccessPicture(AccessScene scene, const QSizeF& size)
    : m_scene(std::move(scene)), m_explanation(explain(m_scene.access)), m_size(size), m_scale(scaleFor(size)) {
    const bool isRoomy = size.height() / m_scale > naturalSize.height() + 40;
    const qreal side = isRoomy ? space::huge : space::large;
    const qreal top = isRoomy ? space::large : space::tiny;
    QRectF page = QRectF({}, size / m_scale).adjusted(side, top, -side, isRoomy ? -space::large : -space::medium);
    m_heading = {page.topLeft(), QSizeF(page.width(), headingHeight)};
    m_source = {m_heading.bottomLeft(), QSizeF(page.width(), isRoomy ? sourceHeight : 0)};
    page.setTop(m_source.bottom() + space::small);
    layOut(page);
}

void AccessPicture::paint(QPainter& painter, LitLane lit) const {
    painter.save();
    painter.fillRect(QRectF({}, m_size), theme().content);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(m_scale, m_scale);
    paintHeading(painter);
    for (const LanePlace& place : m_explanation.lanes) {
        if (lit != place.lane)
            paintRibbon(painter, place, lit);
    }
    if (const LanePlace* place = lit ? placeOf(*lit) : nullptr)
        paintRibbon(painter, *place, lit);
    m_memory->paint(painter, lit);
    paintLanes(painter, lit);
    paintLegend(painter, lit);
    paintProse(painter);
    painter.restore();
}

LitLane AccessPicture::laneAt(const QPointF& point) const {
    const QPointF at = point / m_scale;
    if (m_lanes.contains(at))
        return std::min(warpLanes - 1, static_cast<unsigned>((at.x() - m_lanes.left()) / m_lanes.width() * warpLanes));
    const QRectF around(at - QPointF(1.5, 0.5), QSizeF(3, 1));
    for (const LanePlace& place : m_explanation.lanes) {
        if (m_memory->landingOf(place).cell.intersects(around) || ribbonOf(place).intersects(around))
            return place.lane;
    }
    return std::nullopt;
}

QString AccessPicture::describe(unsigned lane) const {
    const WarpAccess& access = m_scene.access;
    const Dim3& size = m_scene.blockSize;
    const std::uint32_t thread = access.warp * warpLanes + lane;
    if (thread >= size.volume())
        return QObject::tr("Lane %1 has no thread: the block ends before it").arg(lane);
    const QString who = QObject::tr("Lane %1, thread %2")
                            .arg(lane)
                            .arg(indexText({thread % size.x, thread / size.x % size.y, thread / size.x / size.y}));
    const LanePlace* place = placeOf(lane);
    if (place == nullptr)
        return QObject::tr("%1, takes no part").arg(who);
    return QObject::tr("%1:  %2[%3]  at %2 + %4,  %5")
        .arg(who, toQt(access.array), QString::number(place->offset / std::max(1U, access.elementBytes)),
             toQt(counted(place->offset, "byte")), m_memory->describe(*place));
}

void AccessPicture::layOut(const QRectF& page) {
    const qreal sentenceHeight = heightOf(m_explanation.sentence, page.width());
    const qreal adviceHeight = heightOf(m_explanation.advice, page.width() - adviceIndent);
    const qreal below = 6 + legendHeight + 6 + sentenceHeight + (adviceHeight > 0 ? space::tiny + adviceHeight : 0);
    const qreal diagramHeight = std::clamp(page.height() - below, 90.0, tallestDiagram);

    m_lanes = {page.left() + rowTitleWidth, page.top(), page.width() - rowTitleWidth, laneHeight};
    const QRectF room(m_lanes.bottomLeft(), QSizeF(m_lanes.width(), diagramHeight - laneHeight));
    m_memory = m_scene.access.pattern.space == MemorySpace::Global
                   ? makeSectorDiagram(m_scene.access, m_explanation, room)
                   : makeBankDiagram(m_scene.access, m_explanation, room);
    m_legend = {room.left(), room.bottom() + 6, room.width(), legendHeight};
    m_sentence = {page.left(), m_legend.bottom() + 6, page.width(), sentenceHeight};
    m_advice = {page.left() + adviceIndent, m_sentence.bottom() + space::tiny, page.width() - adviceIndent,
                adviceHeight};
}

const LanePlace* AccessPicture::placeOf(unsigned lane) const {
    const auto found = std::find_if(m_explanation.lanes.begin(), m_explanation.lanes.end(),
                                    [lane](const LanePlace& each) { return each.lane == lane; });
    return found != m_explanation.lanes.end() ? &*found : nullptr;
}

QRectF AccessPicture::boxOf(unsigned lane) const {
    const qreal pitch = m_lanes.width() / warpLanes;
    return {m_lanes.left() + lane * pitch + 1, m_lanes.top(), pitch - 2, laneHeight};
}

QPainterPath AccessPicture::ribbonOf(const LanePlace& place) const {
    const QRectF box = boxOf(place.lane);
    const QLineF mouth = m_memory->landingOf(place).mouth;
    const qreal upper = 0.24 * box.width();
    const qreal lower = std::max(0.6, 0.5 * mouth.length() - 0.26 * std::min(mouth.length(), box.width()));
    const QPointF from(box.center().x(), box.bottom());
    const QPointF to = mouth.center();
    // The edges bend at different heights, so that a ribbon which runs far sideways keeps some thickness.
    const qreal lean = std::clamp((to.x() - from.x()) / 60, -1.0, 1.0) * 1.1;
    const qreal middle = (from.y() + to.y()) / 2;

    QPainterPath path({from.x() - upper, from.y()});
    path.cubicTo(from.x() - upper, middle + lean, to.x() - lower, middle + lean, to.x() - lower, to.y());
    path.lineTo(to.x() + lower, to.y());
    path.cubicTo(to.x() + lower, middle - lean, from.x() + upper, middle - lean, from.x() + upper, from.y());
    path.closeSubpath();
    return path;
}

void AccessPicture::paintHeading(QPainter& painter) const {
    const WarpAccess& access = m_scene.access;
    const Tone tone = m_explanation.cost.actual > m_explanation.cost.ideal ? Tone::Warning : Tone::Good;
    const QFont font = pictureFont(TextRole::Heading, 17);
    const QString headline = toQt(m_explanation.headline);
    const QRectF icon(m_heading.left(), m_heading.center().y() - 10, 20, 20);
    const QSize iconPixels = (icon.size() * painter.deviceTransform().m11()).toSize();
    const QPixmap symbol = statusIcon(tone).pixmap(iconPixels, 1.0);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawPixmap(icon, symbol, symbol.rect());
    QRectF rest = m_heading.adjusted(icon.width() + 6, 0, 0, 0);
    drawLabel(painter, rest, headline, font, theme().text, Qt::AlignLeft | Qt::AlignVCenter);

    const auto drawElided = [&](const QRectF& area, const QString& text, const QFont& small, Qt::Alignment side) {
        drawLabel(painter, area, QFontMetricsF(small).elidedText(text, Qt::ElideRight, area.width()), small,
                  side == Qt::AlignLeft ? theme().mutedText : theme().faintText, side | Qt::AlignVCenter);
    };
    rest.adjust(QFontMetricsF(font).horizontalAdvance(headline) + space::large, 2, 0, 0);
    drawElided(rest,
               QObject::tr("%1 %2, warp %3 of block %4")
                   .arg(toQt(nameOf(access.pattern.space)), toQt(nameOf(access.pattern.kind)),
                        QString::number(access.warp), indexText(access.block)),
               pictureFont(TextRole::Caption, 11), Qt::AlignRight);
    if (!m_source.isEmpty())
        drawElided(m_source, m_scene.place + "  " + m_scene.source, pictureFont(TextRole::SmallCode, 11),
                   Qt::AlignLeft);
}

void AccessPicture::paintRibbon(QPainter& painter, const LanePlace& place, LitLane lit) const {
    const QColor color = laneColor(place.lane, place.isWasteful);
    const float strength = lit == place.lane ? 2.0F : emphasisOf(place.lane, lit);
    const QPainterPath ribbon = ribbonOf(place);
    QLinearGradient fill(0, m_lanes.bottom(), 0, ribbon.boundingRect().bottom());
    fill.setColorAt(0, translucent(color, std::min(1.0F, 0.55F * strength)));
    fill.setColorAt(0.5, translucent(color, 0.4F * strength));
    fill.setColorAt(1, translucent(color, std::min(1.0F, 0.6F * strength)));
    painter.fillPath(ribbon, fill);
    if (lit == place.lane)
        painter.strokePath(ribbon, QPen(color, 0.8));
}

void AccessPicture::paintLanes(QPainter& painter, LitLane lit) const {
    const Theme& colors = theme();
    drawRowTitle(painter, m_lanes, QObject::tr("Lanes"));
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        const QRectF box = boxOf(lane);
        QColor number = translucent(colors.faintText, lit == lane ? 1.0F : 0.6F);
        if (const LanePlace* place = placeOf(lane)) {
            const QColor color = laneColor(lane, place->isWasteful);
            const float emphasis = emphasisOf(lane, lit);
            fillRounded(painter, box, blend(colors.content, color, lit == lane ? 1.0F : 0.2F * emphasis), 4,
                        QPen(blend(colors.content, color, emphasis), 0.9));
            number = lit == lane ? inkOn(color) : translucent(colors.text, (1 + 2 * emphasis) / 3);
        } else {
            fillRounded(painter, box, Qt::NoBrush, 4, QPen(colors.stroke, 0.8, Qt::DotLine));
        }
        drawLabel(painter, box, QString::number(lane), pictureFont(TextRole::Strong, 9), number);
    }
}

void AccessPicture::paintLegend(QPainter& painter, LitLane lit) const {
    const Theme& colors = theme();
    const QFont font = pictureFont(TextRole::Caption, 11);
    if (lit) {
        const QString text = QFontMetricsF(font).elidedText(describe(*lit), Qt::ElideMiddle, m_legend.width() - 20);
        const qreal width = QFontMetricsF(font).horizontalAdvance(text) + 20;
        const qreal left =
            std::max(m_legend.left(), std::min(boxOf(*lit).center().x() - width / 2, m_legend.right() - width));
        const QRectF pill(left, m_legend.top(), width, legendHeight);
        fillRounded(painter, pill, colors.text, legendHeight);
        return drawLabel(painter, pill, text, font, colors.content);
    }
    const auto isWasteful = [](const LanePlace& each) { return each.isWasteful; };
    const auto wastefulLanes = std::count_if(m_explanation.lanes.begin(), m_explanation.lanes.end(), isWasteful);
    const auto [plain, hatched] = m_memory->legend();
    QRectF swatch(m_legend.left() + 1, m_legend.center().y() - 5.5, 11, 11);
    const auto drawMeaning = [&](const QString& text) {
        drawLabel(painter, swatch.translated(16, 0), text, font, colors.mutedText, Qt::AlignLeft | Qt::AlignVCenter);
        swatch.translate(16 + QFontMetricsF(font).horizontalAdvance(text) + space::large, 0);
    };
    fillRounded(painter, swatch, laneColor(0, 2 * wastefulLanes > std::ssize(m_explanation.lanes)), 2);
    drawMeaning(plain);
    if (!hatched.isEmpty()) {
        const QColor color = translucent(wastefulLanes > 0 ? colors.heat : colors.strongStroke, 0.7F);
        fillRounded(painter, swatch, Qt::NoBrush, 2, QPen(color, 0.8));
        hatch(painter, swatch, color, 2);
        drawMeaning(hatched);
    }
}

void AccessPicture::paintProse(QPainter& painter) const {
    painter.setFont(proseFont());
    painter.setPen(theme().text);
    painter.drawText(m_sentence, wrapping | Qt::TextDontClip, toQt(m_explanation.sentence));
    if (m_explanation.advice.empty())
        return;
    painter.setPen(theme().accent);
    painter.drawText(m_advice, wrapping | Qt::TextDontClip, toQt(m_explanation.advice));
    painter.drawText(m_advice.translated(-adviceIndent, 0), wrapping, "→");
}

} // namespace kp::ui

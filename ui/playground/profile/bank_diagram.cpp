#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/playground/profile/picture_style.h"

#include <QPainter>

#include <bit>
#include <cmath>
#include <map>

namespace kp::ui {
namespace {

constexpr qreal bankHeight = 18;
constexpr qreal tallestTurn = 22;
constexpr qreal shortestLabelledTurn = 11;
constexpr qreal cellSeam = 1;

/// The 32 banks, and under each the words that it must serve, a row for each wavefront.
class BankDiagram : public MemoryDiagram {
public:
    BankDiagram(const WarpAccess& access, const AccessExplanation& explanation, const QRectF& room)
        : m_access(access), m_explanation(explanation), m_pitch(room.width() / bankCount),
          m_banksPerLane(std::max(1U, access.pattern.bytesPerLane / bankBytes)) {
        for (const LanePlace& place : explanation.lanes) {
            m_turns = std::max(m_turns, place.turn + 1);
            m_words[{place.turn, place.unit}].push_back(place);
            for (unsigned step = 0; step < m_banksPerLane; ++step)
                m_isWastefulByBank[place.unit + step] |= place.isWasteful;
        }
        m_turnHeight = std::min(tallestTurn, (0.68 * room.height() - bankHeight - space::tiny) / m_turns);
        m_grid = {room.left(), room.bottom() - m_turns * m_turnHeight, room.width(), m_turns * m_turnHeight};
        m_banks = {room.left(), m_grid.top() - space::tiny - bankHeight, room.width(), bankHeight};
    }

    Landing landingOf(const LanePlace& place) const override {
        const QRectF cell = cellOf(place.turn, place.unit, m_banksPerLane);
        const qreal share = std::min(1.0, static_cast<qreal>(m_access.pattern.bytesPerLane) / bankBytes);
        const qreal left = cell.left() + cell.width() * static_cast<qreal>(place.offset % bankBytes) / bankBytes;
        const qreal inset = share < 1 ? 0 : 0.2 * m_pitch;
        return {{left + inset, m_banks.top(), left + share * cell.width() - inset, m_banks.top()}, cell};
    }

    void paint(QPainter& painter, LitLane lit) const override {
        paintBanks(painter);
        paintTurns(painter);
        paintIdleNote(painter);
        for (const auto& [position, lanes] : m_words)
            paintWord(painter, lanes, lit);
    }

    std::pair<QString, QString> legend() const override {
        const AccessCost& cost = m_explanation.cost;
        return {m_turnHeight < shortestLabelledTurn ? QObject::tr("a word that a lane wants")
                                                    : QObject::tr("a word, and the lane that wants it"),
                cost.actual > cost.ideal
                    ? QObject::tr("%1 beyond the ideal")
                          .arg(toQt(counted(cost.actual - cost.ideal, "turn (wavefront)", "turns (wavefronts)")))
                    : QString()};
    }

    QString describe(const LanePlace& place) const override {
        const QString banks = m_banksPerLane == 1
                                  ? QObject::tr("bank %1").arg(place.unit)
                                  : QObject::tr("banks %1 to %2").arg(place.unit).arg(place.unit + m_banksPerLane - 1);
        return QObject::tr("%1, turn %2").arg(banks).arg(place.turn + 1);
    }

private:
    QRectF cellOf(unsigned turn, std::uint64_t bank, unsigned banks) const {
        const qreal between = std::min(cellSeam, m_turnHeight / 9);
        return QRectF(m_grid.left() + static_cast<qreal>(bank) * m_pitch, m_grid.top() + turn * m_turnHeight,
                      banks * m_pitch, m_turnHeight)
            .adjusted(cellSeam, between, -cellSeam, -between);
    }

    void paintBanks(QPainter& painter) const {
        drawRowTitle(painter, m_banks, QObject::tr("Banks"));
        const Theme& colors = theme();
        for (unsigned bank = 0; bank < bankCount; ++bank) {
            const QRectF box(m_banks.left() + bank * m_pitch + cellSeam, m_banks.top(), m_pitch - 2 * cellSeam,
                             bankHeight);
            const auto use = m_isWastefulByBank.find(bank);
            const bool isUsed = use != m_isWastefulByBank.end();
            const QColor outline = isUsed && use->second ? colors.heat : colors.strongStroke;
            fillRounded(painter, box, translucent(colors.text, isUsed ? 0.09F : 0.035F), 3,
                        isUsed ? QPen(outline, 0.9) : QPen(Qt::NoPen));
            drawLabel(painter, box, QString::number(bank), pictureFont(TextRole::Caption, 9),
                      isUsed ? colors.text : translucent(colors.faintText, 0.75F));
        }
    }

    void paintTurns(QPainter& painter) const {
        const Theme& colors = theme();
        const unsigned ideal = std::min(m_explanation.cost.ideal, m_turns);
        const QRectF beyondIdeal = m_grid.adjusted(cellSeam, ideal * m_turnHeight + 0.5, -cellSeam, 0);
        for (unsigned bank = 0; bank < bankCount; ++bank) {
            const QColor empty = translucent(colors.text, 0.035F);
            if (m_turnHeight < shortestLabelledTurn) {
                fillRounded(painter, cellOf(0, bank, 1) | cellOf(m_turns - 1, bank, 1), empty, 3);
                continue;
            }
            for (unsigned turn = 0; turn < m_turns; ++turn)
                fillRounded(painter, cellOf(turn, bank, 1), empty, 3);
        }
        if (m_turns > ideal)
            hatch(painter, beyondIdeal, translucent(colors.heat, colors.isDark ? 0.17F : 0.3F), 3);

        const auto step = m_turnHeight >= 13 ? 1 : std::bit_ceil(static_cast<unsigned>(std::ceil(17 / m_turnHeight)));
        for (unsigned turn = 0; turn < m_turns; ++turn) {
            if (turn == 0 || ((turn + 1) % step == 0 && turn * m_turnHeight >= 12))
                drawRowTitle(painter, cellOf(turn, 0, 1).translated(-cellSeam, 0), QObject::tr("Turn %1").arg(turn + 1),
                             turn < ideal ? Tone::Faint : Tone::Warning);
        }
    }

    /// Where one bank does all the work, the emptiness beside it is the lesson.
    void paintIdleNote(QPainter& painter) const {
        if (m_isWastefulByBank.size() != 1 || m_turns < 4)
            return;
        const QString text = QObject::tr("The other 31 banks stand idle");
        const QFont font = pictureFont(TextRole::Body, 12);
        const QRectF stack = cellOf(0, m_isWastefulByBank.begin()->first, 1);
        const qreal farEdge = stack.center().x() < m_grid.center().x() ? m_grid.right() : m_grid.left();
        QRectF pill(0, 0, QFontMetricsF(font).horizontalAdvance(text) + space::huge, space::huge);
        pill.moveCenter({(stack.center().x() + farEdge) / 2, m_grid.center().y()});
        fillRounded(painter, pill, theme().content, space::medium);
        drawLabel(painter, pill, text, font, theme().mutedText);
    }

    void paintWord(QPainter& painter, std::span<const LanePlace> lanes, LitLane lit) const {
        const auto found = std::find_if(lanes.begin(), lanes.end(), [&](const auto& each) { return lit == each.lane; });
        const LanePlace& shown = found != lanes.end() ? *found : lanes.front();
        const QRectF cell = cellOf(shown.turn, shown.unit, m_banksPerLane);
        fillRounded(painter, cell,
                    blend(theme().content, laneColor(shown.lane, shown.isWasteful), emphasisOf(shown.lane, lit)),
                    m_turnHeight < shortestLabelledTurn ? 1 : 3);
        if (m_turnHeight < shortestLabelledTurn)
            return;
        const bool standsForSeveral = lanes.size() > 1 && found == lanes.end();
        const QString label = QString::number(shown.lane) + (standsForSeveral ? "+" : "");
        drawLabel(painter, cell, label, pictureFont(TextRole::Strong, label.size() > 2 ? 8 : 9),
                  inkOn(laneColor(shown.lane, shown.isWasteful)));
    }

    const WarpAccess& m_access;
    const AccessExplanation& m_explanation;
    qreal m_pitch;
    unsigned m_banksPerLane;
    unsigned m_turns = 1;
    qreal m_turnHeight = 0;
    QRectF m_banks;
    QRectF m_grid;
    std::map<std::uint64_t, bool> m_isWastefulByBank;                             ///< Only those that are used.
    std::map<std::pair<unsigned, std::uint64_t>, std::vector<LanePlace>> m_words; ///< By wavefront and first bank.
};

} // namespace

std::unique_ptr<MemoryDiagram> makeBankDiagram(const WarpAccess& access, const AccessExplanation& explanation,
                                               const QRectF& room) {
    return std::make_unique<BankDiagram>(access, explanation, room);
}

} // namespace kp::ui

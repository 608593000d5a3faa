#pragma once

#include "core/analysis/access/access_explanation.h"
#include "ui/kit/theme/theme.h"

#include <QLineF>
#include <QRectF>

#include <memory>
#include <optional>

class QPainter;

namespace kp::ui {

/// The lane that stands out, while the others fade.
using LitLane = std::optional<unsigned>;

/// The lower part of an access's picture: the sectors or the banks that its lanes go to.
class MemoryDiagram {
public:
    /// Where a lane's ribbon ends, and the cell that holds its bytes.
    struct Landing {
        QLineF mouth;
        QRectF cell;
    };

    virtual ~MemoryDiagram() = default;

    virtual Landing landingOf(const LanePlace& place) const = 0;
    virtual void paint(QPainter& painter, LitLane lit) const = 0;
    /// What the plain swatch and the hatched one stand for. The second is empty where nothing is hatched.
    virtual std::pair<QString, QString> legend() const = 0;
    /// "sector 12".
    virtual QString describe(const LanePlace& place) const = 0;
};

/// These stand on the bottom of `room`, leave its top to the ribbons, and put their row titles to its left.
/// They refer to `access` and `explanation`.
std::unique_ptr<MemoryDiagram> makeSectorDiagram(const WarpAccess& access, const AccessExplanation& explanation,
                                                 const QRectF& room);
std::unique_ptr<MemoryDiagram> makeBankDiagram(const WarpAccess& access, const AccessExplanation& explanation,
                                               const QRectF& room);

} // namespace kp::ui

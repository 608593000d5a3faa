#pragma once

#include "ui/playground/profile/memory_diagram.h"

class QPainterPath;

namespace kp::ui {

/// One warp's access, with what the picture says of where it comes from.
struct AccessScene {
    WarpAccess access;
    Dim3 blockSize;
    QString place; ///< "transpose.cu:17".
    QString source;
};

/// The drawing of a scene at one size: 32 lanes joined to the memory that they use, under a verdict and over its
/// explanation. It has the same look on the screen and in an image.
class AccessPicture {
public:
    /// The scene must have an active lane.
    AccessPicture(AccessScene scene, const QSizeF& size);
    AccessPicture(const AccessPicture&) = delete;
    AccessPicture& operator=(const AccessPicture&) = delete;

    void paint(QPainter& painter, LitLane lit) const;
    /// The lane whose box, ribbon or bytes are at this point.
    LitLane laneAt(const QPointF& point) const;
    /// Its thread, element and address, or that it is idle.
    QString describe(unsigned lane) const;
    const AccessExplanation& explanation() const { return m_explanation; }

private:
    void layOut(const QRectF& page);
    const LanePlace* placeOf(unsigned lane) const;
    QRectF boxOf(unsigned lane) const;
    QPainterPath ribbonOf(const LanePlace& place) const;
    void paintHeading(QPainter& painter) const;
    void paintRibbon(QPainter& painter, const LanePlace& place, LitLane lit) const;
    void paintLanes(QPainter& painter, LitLane lit) const;
    void paintLegend(QPainter& painter, LitLane lit) const;
    void paintProse(QPainter& painter) const;

    AccessScene m_scene;
    AccessExplanation m_explanation;
    QSizeF m_size;
    qreal m_scale;
    // In units of which each takes m_scale pixels.
    QRectF m_heading;
    QRectF m_source; ///< Empty where there is no room for it.
    QRectF m_lanes;
    QRectF m_legend;
    QRectF m_sentence;
    QRectF m_advice;
    std::unique_ptr<MemoryDiagram> m_memory;
};

} // namespace kp::ui

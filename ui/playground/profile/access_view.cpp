#include "ui/playground/profile/access_view.h"

#include "ui/kit/qt_text.h"

#include <QKeyEvent>
#include <QPainter>

namespace kp::ui {

AccessView::AccessView() {
    setAccessibleName(tr("Picture of the access"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
}

void AccessView::display(const AccessScene& scene) {
    m_scene = scene;
    layOut();
    light(std::nullopt);
}

QImage AccessView::toImage() const {
    constexpr QSize slide(1280, 720);
    constexpr int density = 2;
    if (!m_scene)
        return {};
    QImage image(slide * density, QImage::Format_RGB32);
    QPainter painter(&image);
    painter.scale(density, density);
    AccessPicture(*m_scene, slide).paint(painter, std::nullopt);
    return image;
}

QSize AccessView::minimumSizeHint() const {
    return {360, 120};
}

void AccessView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (m_picture)
        m_picture->paint(painter, m_lit);
    else
        painter.fillRect(rect(), theme().content);
}

void AccessView::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void AccessView::mouseMoveEvent(QMouseEvent* event) {
    if (const LitLane lane = m_picture ? m_picture->laneAt(event->position()) : std::nullopt; lane != m_lit)
        light(lane);
}

void AccessView::leaveEvent(QEvent* /*event*/) {
    light(std::nullopt);
}

void AccessView::focusOutEvent(QFocusEvent* /*event*/) {
    light(std::nullopt);
}

void AccessView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Right)
        light(m_lit ? (*m_lit + 1) % warpLanes : 0);
    else if (event->key() == Qt::Key_Left)
        light((m_lit.value_or(0) + warpLanes - 1) % warpLanes);
    else
        event->ignore();
}

void AccessView::layOut() {
    if (m_scene)
        m_picture.emplace(*m_scene, size());
}

void AccessView::light(LitLane lane) {
    m_lit = lane;
    if (m_picture) {
        const AccessExplanation& words = m_picture->explanation();
        setAccessibleDescription(lane ? m_picture->describe(*lane)
                                      : toQt(words.headline + ". " + words.sentence + ' ' + words.advice).trimmed());
    }
    update();
}

} // namespace kp::ui

#pragma once

#include "ui/playground/profile/access_picture.h"

#include <QWidget>

namespace kp::ui {

/// Shows an AccessPicture. The pointer, or Left and Right, lights a lane.
class AccessView : public QWidget {
    Q_OBJECT

public:
    AccessView();

    void display(const AccessScene& scene);
    /// In the shape of a slide, whatever the view's own. Null before display().
    QImage toImage() const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void layOut();
    void light(LitLane lane);

    std::optional<AccessScene> m_scene;
    std::optional<AccessPicture> m_picture;
    LitLane m_lit;
};

} // namespace kp::ui

#pragma once

#include <QWidget>

namespace kp::ui {

/// A rounded card with a shadow, over the rest of a window. It is a part of that window and no window of its own,
/// so it appears at once and takes the keyboard from nobody.
class FloatingPanel : public QWidget {
public:
    /// `shadow` is how far that reaches beyond the card.
    FloatingPanel(const QString& name, int shadow, QWidget* parent);

    /// `card` is in the coordinates of `anchor`, and is moved as far as it must be to lie inside the window.
    void showAt(const QWidget& anchor, QRect card);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    int m_shadow;
};

} // namespace kp::ui

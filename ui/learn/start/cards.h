#pragma once

#include <QAbstractButton>

#include <filesystem>

namespace kp::ui {

struct Example;

/// A button that paints itself, and that Enter presses as Space does.
class Card : public QAbstractButton {
protected:
    Card(const QString& title, const QString& description);

    void keyPressEvent(QKeyEvent* event) override;
    bool isLit() const { return underMouse() || isDown(); }
    void drawFrame(QPainter& painter) const;
    /// The title, and so many lines of the description.
    void drawTexts(QPainter& painter, QRect area, int lines) const;
};

class ExampleCard : public Card {
public:
    /// `number` picks the pattern and colour of a card without a picture.
    ExampleCard(const Example& example, int number);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    int m_number;
    QImage m_picture; ///< A demo's.
};

class RecentFileCard : public Card {
public:
    explicit RecentFileCard(const std::filesystem::path& file);

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace kp::ui

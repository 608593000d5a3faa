#pragma once

#include "core/cache/listing.h"
#include "ui/kit/widgets/surface.h"

class QToolButton;

namespace kp::ui {

class Label;

/// What stands beside the table: a title, a body that scrolls, and a row of buttons.
class SidePanel : public Surface {
    Q_OBJECT

public:
    explicit SidePanel(const QString& title);

    void setClosable(bool isClosable);

Q_SIGNALS:
    void closeRequested();

protected:
    void keyPressEvent(QKeyEvent* event) override;

    QBoxLayout& body() { return *m_body; }
    QBoxLayout& footer() { return *m_footer; }

private:
    QToolButton* m_close;
    QBoxLayout* m_body;
    QBoxLayout* m_footer;
};

/// How far a task has come, as a text over a thin bar.
class ProgressLine : public QWidget {
public:
    explicit ProgressLine(const QString& name);

    void showProgress(const QString& text, std::size_t done, std::size_t total);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Label* m_text;
    double m_fraction = 0;
};

/// A tool's colour, as in the charts; hollow without a tool.
class ToolDot : public QWidget {
public:
    explicit ToolDot(std::optional<Tool> tool);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<Tool> m_tool;
};

void addFigure(QBoxLayout& column, const QString& text);
/// A line for each tool.
void addToolAmounts(QBoxLayout& column, const ToolAmounts& amounts);
/// A sentence beside the symbol of its tone.
void addRemark(QBoxLayout& column, Tone tone, const QString& text);

} // namespace kp::ui

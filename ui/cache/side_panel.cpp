#include "ui/cache/side_panel.h"

#include "ui/cache/cache_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollArea>
#include <QToolButton>

namespace kp::ui {
namespace {

constexpr int barHeight = 4;

} // namespace

SidePanel::SidePanel(const QString& title) : Surface(Layer::Panel), m_close(makeIconButton(tr("Close"), "close")) {
    setAccessibleName(title);
    auto* heading = new Label(title, TextRole::Heading);
    heading->setFixedHeight(controlHeight);
    QBoxLayout* top = makeRow(nullptr, 0, {space::large, 10, space::small, space::tiny});
    top->addWidget(heading, 1);
    top->addWidget(m_close);

    auto* content = new QWidget;
    m_body = makeColumn(content, space::small, {space::large, 0, space::large, space::medium});
    auto* bottom = new Surface(Layer::Panel, Qt::TopEdge);
    m_footer = makeRow(bottom, space::small, padding(space::large, 10));

    QBoxLayout* column = makeColumn(this);
    column->addLayout(top);
    column->addWidget(makeScrolling(content, Layer::Panel), 1);
    column->addWidget(bottom);
    connect(m_close, &QToolButton::clicked, this, &SidePanel::closeRequested);
}

void SidePanel::setClosable(bool isClosable) {
    m_close->setVisible(isClosable);
}

void SidePanel::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && m_close->isVisible())
        Q_EMIT closeRequested();
    else
        Surface::keyPressEvent(event);
}

ProgressLine::ProgressLine(const QString& name) : m_text(new Label({}, TextRole::Caption, Tone::Muted)) {
    setAccessibleName(name);
    makeColumn(this, 0, {0, 0, 0, barHeight + space::tiny})->addWidget(m_text->elided());
    hide();
}

void ProgressLine::showProgress(const QString& text, std::size_t done, std::size_t total) {
    m_text->setText(text);
    setAccessibleDescription(text);
    m_fraction = total == 0 ? 0 : static_cast<double>(done) / static_cast<double>(total);
    show();
    update();
}

void ProgressLine::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    QRect bar(0, height() - barHeight, width(), barHeight);
    drawBox(painter, bar, translucent(theme().accent, 0.22F), Qt::transparent, 2);
    bar.setWidth(qRound(width() * m_fraction));
    drawBox(painter, bar, theme().accent, Qt::transparent, 2);
}

void addFigure(QBoxLayout& column, const QString& text) {
    column.addWidget((new Label(text, TextRole::Figure))->elided());
}

void addToolAmounts(QBoxLayout& column, const ToolAmounts& amounts) {
    for (std::size_t index = 0; index < toolCount; ++index) {
        const Amount& amount = amounts.byTool.at(index);
        if (amount.entries == 0)
            continue;
        const auto tool = static_cast<Tool>(index);
        QBoxLayout* row = makeRow(nullptr, space::small);
        column.addLayout(row);
        row->addWidget(new ToolDot(tool));
        row->addWidget(new Label(toolName(tool)), 1);
        row->addWidget(new Label(amountText(amount), TextRole::Body, Tone::Muted));
    }
}

void addRemark(QBoxLayout& column, Tone tone, const QString& text) {
    constexpr qsizetype longest = 600;
    QBoxLayout* row = makeRow(nullptr, space::small);
    column.addLayout(row);
    row->addWidget(new IconView(statusIcon(tone)), 0, Qt::AlignTop);
    row->addWidget((new Label(cutShort(text, longest), TextRole::Body, Tone::Muted))->wrapped(), 1);
}

ToolDot::ToolDot(std::optional<Tool> tool) : m_tool(tool) {
    setFixedSize(space::large, space::large);
}

void ToolDot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    drawBox(painter, rect().adjusted(3, 3, -3, -3), m_tool ? toolColor(*m_tool) : Qt::transparent,
            m_tool ? Qt::transparent : theme().strongStroke, 3);
}

} // namespace kp::ui

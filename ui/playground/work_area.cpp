#include "ui/playground/work_area.h"

#include "ui/kit/widgets/surface.h"

namespace kp::ui {
namespace {

QSplitter* sideBySide(QWidget* editor, QWidget* assembly) {
    QSplitter* code = makeSplitter(Qt::Horizontal, editor, assembly, {560, 400});
    code->setObjectName("assembly");
    return code;
}

} // namespace

WorkArea::WorkArea(QWidget* editor, QWidget* assembly, QWidget* results, QWidget* forms)
    : QSplitter(Qt::Vertical), m_results(results),
      m_column(makeSplitter(Qt::Vertical, sideBySide(editor, assembly), results, {410, 256})),
      m_columns(makeSplitter(Qt::Horizontal, m_column, forms, {960, 336})) {
    // The names are the keys under which their sizes are remembered.
    m_column->setObjectName("results");
    m_columns->setObjectName("forms");
    setChildrenCollapsible(false);
    addWidget(m_columns);
    setStretchFactor(0, 1);
}

void WorkArea::setResultsWide(bool isWide) {
    QSplitter* wanted = isWide ? this : m_column;
    if (&holder() == wanted)
        return;
    const int height = m_results->height();
    QWidget* focused = window()->focusWidget();
    wanted->addWidget(m_results);
    m_results->show();
    setResultsHeight(height);
    if (focused != nullptr)
        focused->setFocus();
}

void WorkArea::growResults(int percent) {
    constexpr int tallest = 560;
    const int wanted = std::min(tallest, height() * percent / 100);
    if (m_usualHeight || m_results->height() >= wanted)
        return;
    m_usualHeight = m_results->height();
    setResultsHeight(wanted);
}

void WorkArea::restoreResultsHeight() {
    if (const std::optional<int> usual = std::exchange(m_usualHeight, std::nullopt))
        setResultsHeight(*usual);
}

void WorkArea::setResultsAlone(bool isAlone) {
    m_columns->setHidden(isAlone);
}

QSplitter& WorkArea::holder() {
    return m_results->parentWidget() == this ? *this : *m_column;
}

void WorkArea::setResultsHeight(int height) {
    holder().setSizes({QSplitter::height() - height - handleWidth(), height});
}

} // namespace kp::ui

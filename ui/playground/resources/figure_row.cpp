#include "ui/playground/resources/figure_row.h"

#include "core/report/resource_columns.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>

namespace kp::ui {

FigureRow::FigureRow() {
    const std::array scopes{tr("per thread"), tr("per block"), tr("per thread"), tr("stored")};
    const std::array hints{tr("32-bit registers of each thread"),
                           tr("Static shared memory of each block. Dynamic shared memory is set in the Launch form"),
                           tr("Each thread's stack, in device memory: arrays, calls and spills"),
                           tr("What the code stores to local memory for want of registers")};
    QBoxLayout* row = makeRow(this, space::small);
    for (std::size_t place = 0; Figure & figure : m_figures) {
        const QString name = toQt(headingOf(static_cast<ResourceColumn>(place)).title);
        figure = {new Label({}, TextRole::Figure), new Label({}, TextRole::Caption, Tone::Muted),
                  new Label({}, TextRole::Caption), scopes.at(place)};
        figure.number->setAccessibleName(tr("Resource: %1").arg(name));
        figure.change->setAccessibleName(tr("Change: %1").arg(name));
        figure.unit->setContentsMargins(0, 0, 0,
                                        figure.number->fontMetrics().descent() - figure.unit->fontMetrics().descent());
        QBoxLayout* amount = makeRow(nullptr, 3);
        amount->addWidget(figure.number, 0, Qt::AlignBottom);
        amount->addWidget(figure.unit, 1, Qt::AlignBottom);

        auto* cell = new QWidget;
        cell->setToolTip(hints.at(place));
        cell->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        QBoxLayout* column = makeColumn(cell);
        column->addWidget((new Label(name, TextRole::Caption, Tone::Muted))->elided());
        column->addLayout(amount);
        column->addWidget(figure.change->elided());
        row->addWidget(cell, 1);
        ++place;
    }
}

void FigureRow::display(const ResourceRow& row, const std::optional<ResourceRow>& former, bool isEstimate) {
    for (std::size_t place = 0; const Figure& figure : m_figures) {
        const auto column = static_cast<ResourceColumn>(place++);
        const std::optional<std::int64_t> amount = amountOf(row, column);
        const QString text = toQt(cellOf(row, column));
        figure.number->setText(text.section(' ', 0, 0));
        figure.number->setAccessibleDescription(text);
        figure.unit->setText(text.section(' ', 1));
        const bool isFaint = isEstimate || amount.value_or(0) == 0;
        figure.number->setTone(isFaint ? Tone::Faint
                                       : (column >= ResourceColumn::Local ? Tone::Warning : Tone::Normal));

        const std::optional<std::int64_t> before = former ? amountOf(*former, column) : std::nullopt;
        const std::int64_t difference = amount && before ? *amount - *before : 0;
        showChange(*figure.change, difference,
                   toQt(formatAmount(static_cast<std::uint32_t>(std::abs(difference)), column)), false,
                   amount ? figure.scope : tr("unknown"));
    }
}

void showChange(Label& label, std::int64_t difference, const QString& amount, bool isMoreBetter,
                const QString& otherwise) {
    const bool isRise = difference > 0;
    const QString words =
        (isRise ? FigureRow::tr("%1 more than in the last build") : FigureRow::tr("%1 less than in the last build"))
            .arg(amount);
    label.setText(difference == 0 ? otherwise : (isRise ? "▲ " : "▼ ") + amount);
    label.setTone(difference == 0 ? Tone::Faint : (isRise == isMoreBetter ? Tone::Good : Tone::Warning));
    label.setToolTip(difference == 0 ? QString() : words);
    label.setAccessibleDescription(label.toolTip());
}

} // namespace kp::ui

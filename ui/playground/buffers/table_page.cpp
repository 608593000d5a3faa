#include "ui/playground/buffers/table_page.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/playground/buffers/buffer_model.h"
#include <QBoxLayout>
#include <QHeaderView>
#include <QTableView>
#include <QToolButton>

namespace kp::ui {

namespace {

/// Enough for nearly every value of the widest lane; a tooltip has the rest.
int charactersFor(const ElementType& element) {
    std::size_t widest = 6;
    for (const Lane& lane : element.lanes) {
        const std::size_t digits = isFloating(lane.scalar) ? std::max<std::size_t>(9, 2 * sizeOf(lane.scalar) + 3)
                                                           : 5 * sizeOf(lane.scalar) / 2 + 1;
        widest = std::max({widest, digits, lane.name.size()});
    }
    return static_cast<int>(widest);
}

} // namespace

TablePage::TablePage(BufferSource& source)
    : BufferPage(source), m_model(new BufferModel(source, this)), m_table(makeTable(tr("Buffer values"))),
      m_stretches(new QWidget), m_position(new Label({}, TextRole::Caption, Tone::Faint)),
      m_earlier(makeIconButton(tr("Earlier rows"), "left")), m_later(makeIconButton(tr("Later rows"), "right")) {
    m_table->setModel(m_model);
    m_table->setFont(fontFor(TextRole::Code));
    m_table->setSelectionBehavior(QAbstractItemView::SelectItems);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->verticalHeader()->show();
    m_table->verticalHeader()->setDefaultSectionSize(22);
    for (QHeaderView* header : {m_table->verticalHeader(), m_table->horizontalHeader()}) {
        header->setFont(fontFor(TextRole::SmallCode));
        header->setSectionsClickable(false);
        header->setHighlightSections(false);
    }
    QBoxLayout* row = makeRow(m_stretches, space::tiny, padding(space::medium, 0));
    row->addWidget(m_earlier);
    row->addWidget(m_later);
    row->addWidget(m_position->elided(), 1);
    QBoxLayout* column = makeColumn(this);
    column->addWidget(m_table, 1);
    column->addWidget(m_stretches);

    connect(m_earlier, &QToolButton::clicked, this, [this] { m_model->moveToRow(m_model->firstRow() - 1); });
    connect(m_later, &QToolButton::clicked, this,
            [this] { m_model->moveToRow(m_model->firstRow() + BufferModel::stretchRows); });
    connect(m_model, &QAbstractItemModel::modelReset, this, [this] {
        m_table->scrollToTop();
        showPosition();
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex& cell) { pick(cell, false); });
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& cell) { pick(cell, true); });

    connect(m_model, &BufferModel::readFailed, this, &BufferPage::failed);
}

void TablePage::display(const ShownBuffer& shown) {
    const int characters = charactersFor(shown.spec.element);
    const QString widest(shown.layers.size() > 1 ? 2 * characters + 3 : characters + (shown.isDifference() ? 3 : 0),
                         '0');
    m_table->horizontalHeader()->setDefaultSectionSize(m_table->fontMetrics().horizontalAdvance(widest) + space::large +
                                                       2);
    m_model->setBuffer(shown);
    showPosition();
}

void TablePage::offerFirstPage(Bytes page) {
    m_model->setFirstPage(std::move(page));
}

void TablePage::reveal(std::uint64_t element) {
    const QModelIndex cell = m_model->reveal(element);
    m_table->setCurrentIndex(cell);
    m_table->scrollTo(cell, QAbstractItemView::PositionAtCenter);
}

void TablePage::pick(const QModelIndex& cell, bool wantsCause) {
    if (!cell.isValid())
        return;
    if (const auto place =
            m_model->layout().at({m_model->firstRow() + static_cast<std::uint64_t>(cell.row()), cell.column()}))
        Q_EMIT picked(place->element, place->lane, wantsCause);
}

void TablePage::showPosition() {
    const BufferLayout& layout = m_model->layout();
    const std::uint64_t end = m_model->firstRow() + static_cast<std::uint64_t>(m_model->rowCount());
    m_stretches->setVisible(layout.rows() > BufferModel::stretchRows);
    if (end > 0)
        m_position->setText(tr("Showing rows [%1] to [%2]")
                                .arg(toQt(layout.rowName(m_model->firstRow())), toQt(layout.rowName(end - 1))));
    m_earlier->setEnabled(m_model->firstRow() > 0);
    m_later->setEnabled(end < layout.rows());
}

} // namespace kp::ui

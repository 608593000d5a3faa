#include "ui/playground/profile/profile_table.h"

#include "core/base/text.h"
#include "core/report/profile_table.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/kit/widgets/text_table.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPainter>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>
#include <QTableView>

namespace kp::ui {
namespace {

enum ProfileRole {
    SortValue = Qt::UserRole,
    BarLength,   ///< From 0 to 1; nothing where the cell has no bar.
    WasteLength, ///< The part of that which is beyond the ideal.
};

/// The columns after Source.
constexpr std::array profileFigures{ProfileColumn::Instructions, ProfileColumn::Lanes, ProfileColumn::SectorsPerRequest,
                                    ProfileColumn::WavefrontsPerRequest};

/// A figure over a bar, of which the part beyond the ideal is in the warning colour.
class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Theme& colors = theme();
        const double waste = index.data(WasteLength).toDouble();
        const QRect inner = option.rect.adjusted(space::small, 0, -space::small, 0);
        painter->save();
        if (const QVariant length = index.data(BarLength); length.isValid()) {
            const auto drawBar = [&](double share, const QColor& color) {
                const int width = std::max(2, qRound(share * inner.width()));
                drawBox(*painter, {inner.right() + 1 - width, inner.bottom() - 4, width, 3}, color, Qt::transparent,
                        1.5);
            };
            const QColor plain = index.column() > ProfileTable::ActiveLanes ? colors.accent : colors.strongStroke;
            drawBar(length.toDouble(), waste > 0 ? colors.heat : plain);
            if (waste > 0)
                drawBar(length.toDouble() - waste, plain);
        }
        QFont font = fontFor(index.column() > ProfileTable::Source ? TextRole::Caption : TextRole::SmallCode);
        font.setBold(waste > 0);
        painter->setFont(font);
        painter->setPen(index.column() == ProfileTable::Line ? colors.faintText
                                                             : (waste > 0 ? colors.warning : colors.text));
        painter->drawText(inner.adjusted(0, 0, 0, -4), index.data(Qt::TextAlignmentRole).toInt(),
                          painter->fontMetrics().elidedText(index.data().toString(), Qt::ElideRight, inner.width()));
        painter->restore();
    }
};

} // namespace

ProfileTable::ProfileTable()
    : m_model(new TextTable(this)), m_sorted(new QSortFilterProxyModel(this)),
      m_table(makeTable(tr("Profile by line"))), m_caveat(new Label({}, TextRole::Caption, Tone::Warning)),
      m_subject(new Label({}, TextRole::Caption, Tone::Faint)) {
    setUpTable();
    auto* top = new Surface(Layer::Content, Qt::BottomEdge);
    QBoxLayout* totals = makeRow(top, space::medium, {space::large, space::small, space::small, space::small + 1});
    totals->addLayout(makeTotal(m_instructions, tr("Warp instructions")), 5);
    totals->addLayout(makeTotal(m_lanes, tr("Active lanes")), 4);
    totals->addLayout(makeTotal(m_sectors, tr("Global sectors")), 5);
    totals->addLayout(makeTotal(m_wavefronts, tr("Shared wavefronts")), 5);

    auto* footer = new Surface(Layer::Content, Qt::TopEdge);
    QBoxLayout* scope = makeRow(footer, space::small, {space::large, 5, space::small, 5});
    scope->addWidget(m_caveat->elided());
    scope->addWidget(m_subject->elided(), 1);
    m_subject->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    QBoxLayout* column = makeColumn(this);
    column->addWidget(top);
    column->addWidget(m_table, 1);
    column->addWidget(footer);
}

void ProfileTable::showProfile(const Profile& profile, const SourceLines& lines, const std::filesystem::path& source) {
    const Counts total = profile.total();
    showTotal(m_instructions, toQt(groupDigits(total.instructions)),
              tr("on %1").arg(toQt(counted(profile.lines.size(), "line"))), false);
    showTotal(m_lanes, toQt(cellOf(total, ProfileColumn::Lanes).text), tr("of 32 in a warp"), false);
    for (const auto& [labels, space, column] :
         {std::tuple(m_sectors, MemorySpace::Global, ProfileColumn::Sectors),
          std::tuple(m_wavefronts, MemorySpace::Shared, ProfileColumn::Wavefronts)})
        showTotal(labels, toQt(groupDigits(total.traffic(space).actual)), toQt(compareWithIdeal(total.traffic(space))),
                  cellOf(total, column).wastedShare > 0);

    std::map<ProfileColumn, double> largest{{ProfileColumn::Lanes, warpLanes}};
    for (const LineProfile& line : profile.lines) {
        for (const ProfileColumn column : profileFigures)
            largest[column] = std::max(largest[column], cellOf(line.counts, column).value);
    }
    m_model->replaceRows(0, {});
    m_profile = profile;
    m_lines = lines;
    m_model->replaceRows(static_cast<int>(profile.lines.size()), [=, this](int index) {
        const LineProfile& line = m_profile.lines.at(static_cast<std::size_t>(index));
        const SourcePlace place = placeOf(line.file, line.line);
        const bool isInHeader = line.line > 0 && place.file != source.lexically_normal();
        const QString text = sourceOf(line);
        const QString whole = plainToolTip(placeText(place) + "  " + text);
        const QString counts = plainToolTip(toQt(describeCounts(line.counts, total)));
        TextTable::Row row{
            {.text = line.line > 0 ? QString::number(line.line) : QString(),
             .roles = {{SortValue, index}, {Qt::ToolTipRole, whole}}}, // The profile comes by file and line.
            {.text = isInHeader ? pathText(place.file.filename()) + ": " + text : text,
             .roles = {{SortValue, text}, {Qt::ToolTipRole, whole}}}};
        for (const ProfileColumn column : profileFigures) {
            const ProfileCell cell = cellOf(line.counts, column);
            row.push_back({.text = toQt(cell.text), .roles = {{SortValue, cell.value}, {Qt::ToolTipRole, counts}}});
            if (const double length = cell.value / largest.at(column); length > 0)
                row.back().roles.insert({{BarLength, length}, {WasteLength, length * cell.wastedShare}});
        }
        return row;
    });
    m_table->setColumnHidden(SharedWavefronts, total.traffic(MemorySpace::Shared).requests == 0);
    if (const LineProfile* worst = mostWastefulLine(profile))
        select(placeOf(worst->file, worst->line));
}

void ProfileTable::setScope(const QString& caveat, const QString& subject) {
    m_caveat->setText(caveat);
    m_caveat->setHidden(caveat.isEmpty());
    m_subject->setText(subject);
}

void ProfileTable::select(const SourcePlace& place) {
    const auto found = std::ranges::find(m_profile.lines, place,
                                         [](const LineProfile& each) { return placeOf(each.file, each.line); });
    const QModelIndex index =
        m_sorted->mapFromSource(m_model->index(static_cast<int>(found - m_profile.lines.begin()), Line));
    m_table->setCurrentIndex(index);
    m_table->scrollTo(index);
}

QLayout* ProfileTable::makeTotal(Total& total, const QString& name) {
    total.number = new Label({}, TextRole::Figure);
    total.number->setAccessibleName(name);
    total.remark = new Label({}, TextRole::Caption, Tone::Faint);
    QBoxLayout* column = makeColumn(nullptr);
    for (Label* label : {new Label(name, TextRole::Caption, Tone::Muted), total.number, total.remark}) {
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        column->addWidget(label->elided());
    }
    return column;
}

void ProfileTable::showTotal(const Total& total, const QString& number, const QString& remark, bool isBad) {
    total.number->setText(number);
    total.number->setAccessibleDescription(number + ", " + remark);
    total.remark->setText(remark);
    total.number->setTone(isBad ? Tone::Warning : Tone::Normal);
    total.remark->setTone(isBad ? Tone::Warning : Tone::Faint);
}

QString ProfileTable::sourceOf(const LineProfile& line) const {
    return line.line > 0 ? m_lines.at(placeOf(line.file, line.line)) : tr("(code without a line)");
}

void ProfileTable::setUpTable() {
    std::vector<TableColumn> columns{{"Line", true},
                                     {"Source", false, "Library code counts towards the line that called it"}};
    for (const ProfileColumn column : profileFigures)
        columns.push_back(headingOf(column));
    m_model->display(std::move(columns), 0, {});
    m_sorted->setSourceModel(m_model);
    m_sorted->setSortRole(SortValue);
    m_table->setModel(m_sorted);
    m_table->setItemDelegate(new BarDelegate(m_table));
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_table->verticalHeader()->setDefaultSectionSize(26);
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(Line, Qt::AscendingOrder);

    QHeaderView& header = *m_table->horizontalHeader();
    const QFontMetrics metrics = header.fontMetrics();
    header.setFixedHeight(2 * metrics.lineSpacing() + space::small);
    header.setMinimumSectionSize(space::huge);
    for (int column = 0; column < m_model->columnCount(); ++column) {
        const QString title = m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        header.resizeSection(column, metrics.size(0, title).width() + space::huge + space::tiny);
    }
    header.setSectionResizeMode(Source, QHeaderView::Stretch);

    const auto announce = [this](const QModelIndex& index) {
        if (index.isValid()) {
            const LineProfile& line = m_profile.lines.at(m_sorted->mapToSource(index).row());
            Q_EMIT lineSelected(line, sourceOf(line));
        }
    };
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, announce);
    connect(m_table, &QTableView::clicked, this, announce); // The editor may have been scrolled away from it since.
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const LineProfile& line = m_profile.lines.at(m_sorted->mapToSource(index).row()); line.line > 0)
            Q_EMIT lineActivated(placeOf(line.file, line.line));
    });
}

} // namespace kp::ui

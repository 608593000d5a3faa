#include "ui/cache/filter_bar.h"

#include "ui/cache/cache_model.h"
#include "ui/cache/cache_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPainter>
#include <QToolButton>

namespace kp::ui {
namespace {

constexpr int chipHeight = 22;
/// The chooser has any state, then each EntryState, then this.
constexpr int pinnedChoice = enumNames(EntryState{}).size() + 1;

/// A condition in force, which a click removes.
class Chip : public QToolButton {
public:
    QSize sizeHint() const override { return {fontMetrics().horizontalAdvance(text()) + 34, chipHeight}; }
    QSize minimumSizeHint() const override { return {3 * chipHeight, chipHeight}; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        drawBox(painter, rect(), translucent(theme().accent, underMouse() ? 0.26F : 0.15F),
                hasFocus() ? theme().accent : Qt::transparent, chipHeight / 2.0);
        const QRect label = rect().adjusted(10, 0, -chipHeight, 0);
        painter.setPen(theme().text);
        painter.drawText(label, Qt::AlignVCenter, fontMetrics().elidedText(text(), Qt::ElideRight, label.width()));
        themedIcon("close").paint(&painter, {width() - 19, 5, 12, 12});
    }
};

} // namespace

FilterBar::FilterBar(CacheModel& model)
    : Surface(Layer::Content), m_model(model), m_search(makeSearchField(tr("Search kernels, sources and targets"))),
      m_state(makeChooser(tr("State"), 5)), m_grouping(makeChooser(tr("Grouping"), 6)),
      m_duplicates(makeToggle(tr("Duplicates"), tr("Show only duplicates"))),
      m_amount(new Label({}, TextRole::Caption, Tone::Muted)),
      m_toolChip(makeChip(tr("Remove the tool filter"), [](CacheFilter& filter) { filter.tool.reset(); })),
      m_targetChip(makeChip(tr("Remove the target filter"), [](CacheFilter& filter) { filter.target.reset(); })),
      m_ageChip(makeChip(tr("Remove the age filter"), [](CacheFilter& filter) { filter.ageBand.reset(); })),
      m_clear(new QToolButton) {
    m_search->setMinimumWidth(150);
    m_state->addItem(tr("Any state"));
    for (const auto& [state, name] : enumNames(EntryState{}))
        m_state->addItem(stateName(state));
    m_state->addItem(tr("Pinned"));
    m_grouping->addItems({tr("No groups"), tr("By tool"), tr("By target"), tr("By kernel"), tr("By source")});
    m_duplicates->setIcon(themedIcon("copy"));
    m_duplicates->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_amount->setAccessibleName(tr("Shown"));
    m_amount->setFixedHeight(chipHeight);
    m_clear->setText(tr("Clear filters"));
    m_clear->setFont(fontFor(TextRole::Caption));
    m_clear->setFixedHeight(chipHeight);

    QBoxLayout* controls = makeRow(nullptr, space::small);
    controls->addWidget(m_search, 1);
    for (QWidget* each : std::initializer_list<QWidget*>{m_state, m_grouping, m_duplicates})
        controls->addWidget(each);
    QBoxLayout* chips = makeRow(nullptr, 6);
    chips->addWidget(m_amount->elided());
    chips->addSpacing(2);
    for (QToolButton* chip : {m_toolChip, m_targetChip, m_ageChip, m_clear})
        chips->addWidget(chip);
    chips->addStretch();
    QBoxLayout* column = makeColumn(this, 6, {space::large, 10, space::medium, 0});
    column->addLayout(controls);
    column->addLayout(chips);

    connect(m_search, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_model.changeQuery([&](CacheQuery& query) { query.filter.search = text.trimmed().toStdString(); });
    });
    connect(m_state, &QComboBox::activated, this, [this](int choice) {
        m_model.changeQuery([choice](CacheQuery& query) {
            query.filter.isPinnedOnly = choice == pinnedChoice;
            query.filter.state.reset();
            if (choice > 0 && choice < pinnedChoice)
                query.filter.state = static_cast<EntryState>(choice - 1);
        });
    });
    connect(m_grouping, &QComboBox::activated, this,
            [this](int choice) { setGrouping(static_cast<Grouping>(choice)); });
    connect(m_duplicates, &QToolButton::clicked, this,
            [this](bool isOn) { setGrouping(isOn ? Grouping::Duplicates : Grouping::None); });
    connect(m_clear, &QToolButton::clicked, this,
            [this] { m_model.changeQuery([](CacheQuery& query) { query.filter = {}; }); });
    connect(&model, &CacheModel::queryChanged, this, &FilterBar::showQuery);
    connect(&model, &CacheModel::modelReset, this, &FilterBar::showAmount);
    showQuery();
}

void FilterBar::setGrouping(Grouping grouping) {
    m_model.changeQuery([grouping](CacheQuery& query) {
        query = {.filter = query.filter, .grouping = grouping};
        // Groups are made to see what takes the room.
        if (grouping != Grouping::None)
            query.sortColumn = CacheColumn::Size;
    });
}

QToolButton* FilterBar::makeChip(const QString& name, const std::function<void(CacheFilter&)>& clear) {
    auto* chip = new Chip;
    chip->setAccessibleName(name);
    chip->setToolTip(name);
    chip->setFont(fontFor(TextRole::Caption));
    chip->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    connect(chip, &QToolButton::clicked, this,
            [this, clear] { m_model.changeQuery([&](CacheQuery& query) { clear(query.filter); }); });
    return chip;
}

void FilterBar::showQuery() {
    const CacheQuery& query = m_model.query();
    const CacheFilter& filter = query.filter;
    if (m_search->text().trimmed().toStdString() != filter.search)
        m_search->setText(toQt(filter.search));
    m_state->setCurrentIndex(filter.state ? static_cast<int>(*filter.state) + 1
                                          : (filter.isPinnedOnly ? pinnedChoice : 0));
    m_duplicates->setChecked(query.grouping == Grouping::Duplicates);
    m_grouping->setCurrentIndex(m_duplicates->isChecked() ? 0 : static_cast<int>(query.grouping));

    const auto showChip = [](QToolButton* chip, const QString& text) {
        chip->setText(text);
        chip->setAccessibleDescription(text);
        chip->setVisible(!text.isEmpty());
    };
    showChip(m_toolChip, filter.tool ? toolName(*filter.tool) : QString());
    showChip(m_targetChip, filter.target ? tr("Target: %1").arg(targetName(*filter.target)) : QString());
    showChip(m_ageChip, filter.ageBand ? tr("Used %1").arg(ageBandName(*filter.ageBand).toLower()) : QString());
    m_clear->setVisible(filter != CacheFilter());
}

void FilterBar::showAmount() {
    const CacheListing& listing = m_model.listing();
    QString text = amountText(listing.amount);
    if (listing.query.grouping == Grouping::Duplicates)
        text = tr("%1, of which %2 wasted").arg(text, sizeText(listing.wastedBytes));
    else if (listing.amount.entries < listing.snapshot->all.entries)
        text = tr("%1 of %2").arg(text, sizeText(listing.snapshot->all.bytes));
    m_amount->setReading(text);
}

} // namespace kp::ui

#include "ui/inspect/inspection_page.h"

#include "core/analysis/inspect/binary_files.h"
#include "core/base/text.h"
#include "ui/inspect/include_tree.h"
#include "ui/inspect/inspection_heading.h"
#include "ui/inspect/overview_panel.h"
#include "ui/inspect/parts.h"
#include "ui/inspect/sass_view.h"
#include "ui/inspect/section_table.h"
#include "ui/kit/code/code_view.h"
#include "ui/kit/code/find_bar.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/file_dialogs.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDir>
#include <QKeyEvent>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>
#include <QTableView>
#include <QToolButton>

namespace kp::ui {
namespace {

QString formatTitle(BinaryFormat format) {
    return toQt(nameOf(format)).toUpper();
}

/// A click does the only choice, or lists several.
QPushButton* withChoices(QPushButton* button, const std::vector<Choice>& choices) {
    if (choices.size() == 1) {
        QObject::connect(button, &QPushButton::clicked, button, choices.front().act, Qt::QueuedConnection);
        return button;
    }
    auto* menu = new QMenu(button);
    for (const Choice& choice : choices)
        QObject::connect(menu->addAction(choice.text), &QAction::triggered, button, choice.act, Qt::QueuedConnection);
    QObject::connect(button, &QPushButton::clicked, menu,
                     [button, menu] { menu->popup(button->mapToGlobal(QPoint(0, button->height() + 2))); });
    return button;
}

} // namespace

InspectionPage::InspectionPage(const Environment& environment)
    : m_heading(new InspectionHeading), m_actions(makeRow(nullptr, space::small)),
      m_images(makeChooser(tr("Image"), 12)), m_message(new Banner(tr("Inspector message"))),
      m_tabs(new OptionalTabs(tr("Inspector"))), m_overview(new OverviewPanel), m_includes(new IncludeTree),
      m_includeTab(inset(m_includes, space::small)), m_sources(makeChooser(tr("Source file"), 20)),
      m_source(new TextView(tr("Inspected source"), CodeView::Syntax::Code)), m_sourceTab(makeSourceTab()),
      m_log(new TextView(tr("Inspected log"), CodeView::Syntax::Plain)),
      m_ptx(new TextView(tr("Inspected PTX"), CodeView::Syntax::Assembly)),
      m_sass(new SassView(tr("Inspected SASS"), environment)), m_sections(new SectionTable),
      m_sectionTab(inset(m_sections)), m_find(makeIconButton(tr("Find in this text"), "search")),
      m_findBar(new FindBar) {
    m_tabs->addPage(m_overview, tr("Overview"));
    m_tabs->addPage(m_includeTab, tr("Includes"));
    m_tabs->addPage(m_sourceTab, tr("Source"));
    m_tabs->addPage(m_log, tr("Log"));
    m_tabs->addPage(m_ptx, tr("PTX"));
    m_tabs->addPage(m_sass, tr("SASS"));
    m_tabs->addPage(m_sectionTab, tr("Sections"));

    auto* besideTabs = new QWidget;
    besideTabs->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    makeRow(besideTabs)->addWidget(m_find, 0, Qt::AlignRight);
    m_tabs->addBesideTabs(besideTabs);
    m_find->setToolTip(m_find->toolTip() + " (Ctrl+F)");

    auto* controls = new QWidget;
    QBoxLayout* row = makeRow(controls, space::small);
    row->addLayout(m_actions);
    row->addWidget(m_images);
    row->addStretch();
    constexpr int widthForOneRow = 820;
    auto* top = new ReflowingPair(m_heading, controls, widthForOneRow);
    top->setRowShares(1, 0);
    top->setGaps(space::huge, space::medium);
    auto* header = new Surface(Layer::Panel);
    makeColumn(header, 0, {space::large, space::medium, space::large, space::small})->addWidget(top);

    QBoxLayout* column = makeColumn(this);
    column->addWidget(m_message);
    column->addWidget(header);
    column->addWidget(m_tabs, 1);
    column->addWidget(m_findBar);
    followTab();
    connect(m_tabs->tabBar(), &QTabBar::currentChanged, this, &InspectionPage::followTab);
    connect(m_find, &QToolButton::clicked, this, [this] { m_findBar->open(false); });
    connect(m_images, &QComboBox::activated, this, &InspectionPage::showImage);
    connect(m_sources, &QComboBox::activated, this, &InspectionPage::showSource);
}

void InspectionPage::display(std::shared_ptr<const Inspection> inspection) {
    m_inspection = std::move(inspection);
    m_message->hide();
    m_heading->display(*m_inspection);
    m_includes->display(m_inspection->includes);
    m_log->displayFromTop(m_inspection->build ? m_inspection->build->log : std::string());

    m_sources->clear();
    for (const NamedContents& each : m_inspection->sources)
        m_sources->addItem(cutShort(toQt(each.name), 200));
    m_sources->parentWidget()->setVisible(m_sources->count() > 1);
    showSource();

    m_images->clear();
    for (const BinaryImage& each : m_inspection->images)
        m_images->addItem(cutShort(toQt(each.target), 40) + ' ' + formatTitle(each.format));
    m_images->setVisible(m_images->count() > 1);
    showImage();
}

bool InspectionPage::event(QEvent* event) {
    // Not a QShortcut, which would clash with that of a page around this one.
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    if (!isKey || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Find) || currentText() == nullptr)
        return QWidget::event(event);
    if (event->type() == QEvent::KeyPress)
        m_findBar->open(false);
    event->accept();
    return true;
}

TextView* InspectionPage::currentText() const {
    QWidget* page = m_tabs->currentPage();
    auto* text = qobject_cast<TextView*>(page);
    return text != nullptr ? text : page->findChild<TextView*>();
}

void InspectionPage::followTab() {
    m_findBar->setEditor(currentText());
    m_find->setVisible(currentText() != nullptr);
    if (currentText() == nullptr)
        m_findBar->hide();
}

QWidget* InspectionPage::makeSourceTab() {
    const ControlStrip strip;
    strip.row->addWidget(m_sources, 0, Qt::AlignLeft);
    auto* tab = new QWidget;
    QBoxLayout* column = makeColumn(tab);
    column->addWidget(strip.widget);
    column->addWidget(m_source, 1);
    return tab;
}

std::shared_ptr<const BinaryImage> InspectionPage::image() const {
    const int index = m_images->currentIndex();
    if (index < 0)
        return nullptr;
    return {m_inspection, &m_inspection->images.at(static_cast<std::size_t>(index))};
}

void InspectionPage::showImage() {
    const std::shared_ptr<const BinaryImage> shown = image();
    std::vector<QWidget*> pages{m_overview};
    const auto offer = [&](QWidget* page, bool hasContent) {
        if (hasContent)
            pages.push_back(page);
    };
    offer(m_includeTab, m_inspection->includes.size() > 1);
    offer(m_sourceTab, !m_inspection->sources.empty());
    offer(m_log, m_inspection->build && !trim(m_inspection->build->log).empty());
    offer(m_ptx, shown && !shown->ptx.empty());
    offer(m_sass, shown && !shown->cubin.empty());
    offer(m_sectionTab, shown && !shown->sections.empty());

    m_overview->display(m_inspection, shown.get());
    m_ptx->displayFromTop(shown ? shown->ptx : std::string());
    m_sass->display(shown);
    m_sections->setSections(shown ? shown->sections : std::vector<BinarySection>());
    m_tabs->showOnly(pages);
    showActions();
}

void InspectionPage::showSource() {
    const int index = m_sources->currentIndex();
    m_source->displayFromTop(index < 0 ? std::string()
                                       : m_inspection->sources.at(static_cast<std::size_t>(index)).text);
}

void InspectionPage::showActions() {
    clearLayout(m_actions);
    const std::shared_ptr<const BinaryImage> shown = image();
    std::vector<Choice> launches;
    std::vector<Choice> exports;
    for (const BinaryFormat format : shown ? formatsIn(*shown) : std::vector<BinaryFormat>()) {
        launches.push_back(
            {format == BinaryFormat::Ptx ? tr("The PTX, on a GPU or the simulator") : tr("The CUBIN, on a GPU"),
             [this, format] { launch(format); }});
        exports.push_back({tr("Export %1…").arg(formatTitle(format)), [this, format] { exportAs(format); }});
    }
    if (m_inspection->build) {
        m_actions->addWidget(withChoices(makePrimaryButton(tr("Open in Playground"), "code"),
                                         {{{}, [this] { Q_EMIT openRequested(m_inspection); }}}));
    }
    if (!launches.empty() && !shown->kernels.empty()) {
        if (launchableOriginal(*m_inspection))
            launches.resize(1);
        QPushButton* button =
            m_inspection->build ? makeButton(tr("Launch"), "run") : makePrimaryButton(tr("Launch"), "run");
        button->setToolTip(tr("Take this binary to the Playground, to run it as it is"));
        m_actions->addWidget(withChoices(button, launches));
    }
    if (!exports.empty())
        m_actions->addWidget(withChoices(makeButton(tr("Export"), "save"), exports));
    m_images->parentWidget()->setVisible(m_actions->count() > 0);
}

void InspectionPage::exportAs(BinaryFormat format) {
    const std::shared_ptr<const BinaryImage> shown = image(); // A live refresh can replace it under the dialog.
    const auto file = chooseFileToSave(this, tr("Export %1").arg(formatTitle(format)),
                                       toPath(QDir::currentPath()) / suggestedFileName(*shown, format),
                                       {{formatTitle(format), {toQt(nameOf(format))}}});
    if (!file)
        return;
    attempt([&] {
        exportImage(*shown, *file);
        m_message->present(Tone::Good, tr("Exported %1.").arg(shortPathText(*file)));
    });
}

void InspectionPage::launch(BinaryFormat format) {
    attempt([&] {
        const std::optional<fs::path> original = launchableOriginal(*m_inspection);
        Q_EMIT launchRequested(original ? *original : copyForLaunch(*image(), format));
    });
}

void InspectionPage::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& failure) {
        m_message->present(Tone::Danger, failure.what());
    }
}

} // namespace kp::ui

#include "ui/playground/buffers/buffers_panel.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/data/buffer_layout.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/playground/buffers/histogram_page.h"
#include "ui/playground/buffers/line_page.h"
#include "ui/playground/buffers/picture_page.h"
#include "ui/playground/buffers/summary_bar.h"
#include "ui/playground/buffers/table_page.h"
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QStackedWidget>
#include <QToolButton>

namespace kp::ui {

namespace {

struct LayerChoice {
    const char* name;
    std::vector<BufferLayer> layers;
};

const std::array<LayerChoice, 7>& layerChoices() {
    using enum BufferLayer;
    static const std::array<LayerChoice, 7> choices{{{"After", {After}},
                                                     {"Before", {Before}},
                                                     {"Before and after", {Before, After}},
                                                     {"Change", {Change}},
                                                     {"Expected", {Expected}},
                                                     {"Expected and result", {Expected, After}},
                                                     {"Deviation", {Deviation}}}};
    return choices;
}

constexpr std::size_t choicesWithoutCheck = 4;
constexpr int expectedAndResult = 5;

bool looksLikeImage(const BufferSpec& buffer) {
    const std::vector<Lane> lanes = PictureLayout::ofPixels(buffer).lanes;
    return buffer.shape.size() > 1 && lanes.size() >= 3 && lanes.front().scalar == Scalar::U8;
}

/// Keeps the choice where the new list has it.
void refill(QComboBox& chooser, const QStringList& items) {
    const auto kept = static_cast<int>(items.indexOf(chooser.currentText()));
    chooser.clear();
    chooser.addItems(items);
    chooser.setCurrentIndex(std::max(kept, 0));
}

} // namespace

BuffersPanel::BuffersPanel(BufferSource& source)
    : m_source(source), m_chooser(makeChooser(tr("Buffer"), 11)), m_view(makeChooser(tr("View"), 7)),
      m_layer(makeChooser(tr("Values"), 13)), m_lane(makeChooser(tr("Field"), 5)), m_index(new QLineEdit),
      m_play(makeButton(tr("Play"), "run")), m_why(makeButton(tr("Why?"), "bug")), m_stack(new QStackedWidget),
      m_bar(new SummaryBar), m_placeholder(new Placeholder(makeContent(), "table")) {
    makeColumn(this)->addWidget(m_placeholder);
    connect(m_chooser, &QComboBox::activated, this, &BuffersPanel::chooseBuffer);
    connect(m_view, &QComboBox::activated, this, [this] { chooseView(view()); });
    for (QComboBox* chooser : {m_layer, m_lane})
        connect(chooser, &QComboBox::activated, this, &BuffersPanel::refresh);
    connect(m_index, &QLineEdit::returnPressed, this, &BuffersPanel::goToIndex);
    connect(m_play, &QPushButton::clicked, this, &BuffersPanel::playToggled);

    connect(m_why, &QPushButton::clicked, this, [this] { Q_EMIT causeWanted(m_picked.value()); });
    connect(m_bar, &SummaryBar::elementChosen, this, [this](std::uint64_t element) { page().reveal(element); });
    showRun(std::nullopt);
}

QWidget* BuffersPanel::makeContent() {
    m_view->addItems({tr("Table"), tr("Plot"), tr("Histogram"), tr("Heat map"), tr("Image")});
    m_index->setAccessibleName(tr("Go to index"));
    m_index->setPlaceholderText(tr("Go to index"));
    m_index->setToolTip(tr("A flat index, or one for each dimension, as in 3, 17"));
    m_index->setMaximumWidth(110);
    m_play->setToolTip(
        tr("Launch again and again, each time on what the last launch left. Expressions can use frame and time."));
    QPushButton* saveButton = makeButton(tr("Save…"), "save");
    connect(saveButton, &QPushButton::clicked, this, &BuffersPanel::save);

    QBoxLayout* bar = makeRow(nullptr, space::small, {space::medium, 6, space::medium, 2});
    for (QComboBox* each : {m_chooser, m_view, m_layer, m_lane}) {
        each->setMinimumWidth(60);
        bar->addWidget(each);
    }
    bar->addStretch();
    for (QWidget* each : std::initializer_list<QWidget*>{m_index, m_why, m_play, saveButton})
        bar->addWidget(each);
    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content);
    column->addLayout(bar);
    column->addWidget(m_stack, 1);
    column->addWidget(m_bar);
    return content;
}

void BuffersPanel::showRun(const std::optional<ShownRun>& run) {
    const std::string formerName = m_run ? buffer().name : "";
    m_chooser->clear();
    m_summaries.cancel();
    if (!run || !run->result.isCompleted || run->plan().buffers.empty()) {
        m_run.reset();
        if (!run) {
            m_views.clear();
            return m_placeholder->showNote(tr("No buffers yet"), tr("Run the kernel to see what it wrote."));
        }
        return m_placeholder->showNote(tr("No buffers"), run->result.isCompleted
                                                             ? tr("This launch was given none.")
                                                             : tr("The launch did not finish. Findings says why."));
    }
    m_run = run;
    const std::vector<BufferSpec>& buffers = run->plan().buffers;
    std::vector<bool> isWritten = run->result.isBufferWritten;
    isWritten.resize(buffers.size());
    for (std::size_t index = 0; index < buffers.size(); ++index)
        m_chooser->addItem((isWritten[index] ? tr("%1 (written)") : "%1").arg(toQt(buffers[index].name)));
    const auto same = std::ranges::find(buffers, formerName, &BufferSpec::name);
    const auto written = std::find(isWritten.begin(), isWritten.end(), true);
    if (same != buffers.end())
        m_chooser->setCurrentIndex(static_cast<int>(same - buffers.begin()));
    else if (written != isWritten.end())
        m_chooser->setCurrentIndex(static_cast<int>(written - isWritten.begin()));
    if (run->purpose == Purpose::Play)
        m_bar->remark(tr("Frame %1").arg(toQt(groupDigits(run->frame.number))), Tone::Muted);
    else
        m_bar->remark(run->isSampled() ? tr("Sampled: only %1 ran").arg(toQt(run->describeSample())) : QString(),
                      Tone::Warning);
    m_placeholder->showContent();
    chooseBuffer();
}

void BuffersPanel::showFrame(const Frame& frame) {
    if (!m_run)
        return;
    m_bar->remark(tr("Frame %1").arg(toQt(groupDigits(frame.number))), Tone::Muted);
    m_run->firstPages.clear();
    refresh();
}

void BuffersPanel::showPlaying(bool isPlaying) {
    if (std::exchange(m_isPlaying, isPlaying) == isPlaying)
        return;
    m_play->setText(' ' + (isPlaying ? tr("Pause") : tr("Play")));
    m_play->setAccessibleName(m_play->text().trimmed());
    m_play->setIcon(themedIcon(isPlaying ? "pause" : "run"));
}

void BuffersPanel::showMismatch(const BufferCheck& check) {
    if (!m_run || !check.worst)
        return;
    m_chooser->setCurrentIndex(static_cast<int>(check.buffer));
    chooseBuffer();
    m_layer->setCurrentIndex(expectedAndResult);
    refresh();
    page().reveal(check.worst->element);
}

bool BuffersPanel::showsGraphic() const {
    return m_run && view() != View::Table;
}

void BuffersPanel::showEvent(QShowEvent* /*event*/) {
    if (m_isStale)
        refresh();
}

const BufferSpec& BuffersPanel::buffer() const {
    return m_run.value().plan().buffers.at(static_cast<std::size_t>(m_chooser->currentIndex()));
}

const BufferCheck* BuffersPanel::check() const {
    for (const BufferCheck& each : m_run.value().checks) {
        if (each.name == buffer().name && each.problem.empty())
            return &each;
    }
    return nullptr;
}

BuffersPanel::View BuffersPanel::view() const {
    return static_cast<View>(m_view->currentIndex());
}

BufferPage& BuffersPanel::page() {
    BufferPage*& page = m_pages[view()];
    if (page != nullptr)
        return *page;
    if (view() == View::Table)
        page = new TablePage(m_source);
    else if (view() == View::Plot)
        page = new LinePage(m_source);
    else if (view() == View::Histogram)
        page = new HistogramPage(m_source);
    else
        page = new PicturePage(m_source, view() == View::Image ? PicturePage::Kind::Image : PicturePage::Kind::HeatMap);
    m_stack->addWidget(page);
    connect(page, &BufferPage::read, this, [this](const QString& text) { m_bar->say(text, Tone::Normal); });
    connect(
        page, &BufferPage::picked, this,
        [this](std::uint64_t element, std::optional<std::size_t> lane, bool wantsCause) {
            const debug::Debugger::Element picked{static_cast<std::size_t>(m_chooser->currentIndex()), element, lane};
            pick(picked);
            if (wantsCause)
                Q_EMIT causeWanted(picked);
        });

    connect(page, &BufferPage::failed, this, [this](const QString& message) { m_bar->say(message, Tone::Warning); });
    return *page;
}

void BuffersPanel::pick(std::optional<debug::Debugger::Element> element) {
    m_picked = element;
    m_why->setEnabled(element.has_value());
    m_why->setToolTip(element
                          ? plainToolTip(tr("Go to the thread and line that wrote %1")
                                             .arg(toQt(buffer().placeOf(element->index, element->part.value_or(0)))))
                          : tr("Pick a value, and this goes to the thread and line that wrote it"));
}

void BuffersPanel::chooseBuffer() {
    const bool isStillThere = m_picked && m_picked->buffer == static_cast<std::size_t>(m_chooser->currentIndex()) &&
                              m_picked->index < buffer().elementCount() &&
                              m_picked->part.value_or(0) < buffer().element.lanes.size();
    pick(isStillThere ? m_picked : std::nullopt);
    const BufferSpec& spec = buffer();
    QStringList layers;
    for (const LayerChoice& choice :
         std::span(layerChoices()).first(check() != nullptr ? layerChoices().size() : choicesWithoutCheck))
        layers << tr(choice.name);
    refill(*m_layer, layers);
    QStringList lanes{tr("All")};
    for (const Lane& lane : spec.element.lanes)
        lanes << toQt(lane.name);
    refill(*m_lane, lanes);

    View usual = looksLikeImage(spec) ? View::Image : View::Table;
    if (m_isPlaying && usual == View::Table && !m_views.contains(spec.name))
        usual = m_views[spec.name] = spec.shape.size() > 1 ? View::HeatMap : View::Plot;
    m_view->setCurrentIndex(static_cast<int>(m_views.contains(spec.name) ? m_views.at(spec.name) : usual));
    m_bar->describe(toQt(spec.description() + ", " + formatBytes(spec.bytes())));
    m_bar->say({}, Tone::Normal);
    refresh();
    Q_EMIT viewChanged();
}

void BuffersPanel::chooseView(View view) {
    m_views[buffer().name] = view;
    chooseBuffer();
}

void BuffersPanel::refresh() {
    m_isStale = !isVisible();
    if (!m_run)
        return;
    const bool showsOneLane = view() == View::Plot || view() == View::HeatMap;
    const bool hasLanes = buffer().element.lanes.size() > 1 && view() != View::Table;
    m_lane->setVisible(hasLanes);
    if (hasLanes && showsOneLane && m_lane->currentIndex() == 0)
        m_lane->setCurrentIndex(1);
    else if (view() == View::Image && m_stack->currentWidget() != &page())
        m_lane->setCurrentIndex(0);
    ShownBuffer shown{static_cast<std::size_t>(m_chooser->currentIndex()), buffer(),
                      layerChoices().at(m_layer->currentIndex()).layers};
    if (hasLanes && m_lane->currentIndex() > 0)
        shown.lane = m_lane->currentIndex() - 1;
    if (const BufferCheck* own = check())
        shown.allowances = own->allowances;
    m_stack->setCurrentWidget(&page());
    auto* table = qobject_cast<TablePage*>(&page());
    if (!m_isStale || table != nullptr) // A table fetches when it is painted.
        page().display(shown);
    if (table != nullptr && shown.index < m_run->firstPages.size())
        table->offerFirstPage(m_run->firstPages[shown.index]);
    if (!m_isStale)
        summarize(shown);
}

void BuffersPanel::summarize(const ShownBuffer& shown) {
    constexpr std::uint64_t quickBytes = 16U << 20U;
    const std::stop_token request = m_summaries.renew();
    if (shown.spec.bytes() > quickBytes) {
        m_bar->showSummary(std::nullopt);
        page().useSummaries({});
        if (m_isPlaying)
            return;
    }
    const PictureLayout layout = shown.lane ? shown.cells() : PictureLayout::ofElements(shown.spec);
    const auto summaries = std::make_shared<std::vector<ValueSummary>>();
    const auto add = [=, this, count = shown.layers.size()](ValueSummary summary) {
        summaries->push_back(std::move(summary));
        if (summaries->size() < count)
            return;
        m_bar->showSummary(summaries->back());
        page().useSummaries(*summaries);
    };
    for (const BufferLayer layer : shown.layers)
        m_source.summarize({shown.index, layer, layout}, request, add,
                           [this](const Error&) { m_bar->showSummary(std::nullopt); });
}

void BuffersPanel::goToIndex() {
    try {
        const std::uint64_t element = BufferLayout(buffer()).parseIndex(m_index->text().toStdString());
        m_bar->say({}, Tone::Normal);
        page().reveal(element);
    } catch (const Error& mistake) {
        m_bar->say(mistake.what(), Tone::Danger);
    }
}

void BuffersPanel::save() {
    const std::string name = buffer().name;
    QList<FileKind> kinds{
        {tr("NumPy array"), {"npy"}}, {tr("Table"), {"csv"}}, {tr("Picture"), {"png"}}, {tr("Raw bytes"), {"bin"}}};
    if (view() == View::Image)
        kinds.move(2, 0);
    const auto file = chooseFileToSave(this, tr("Save Buffer"),
                                       m_run.value().input.project.folder /
                                           fmt::format("{}.{}", name, kinds.first().endings.first().toStdString()),
                                       kinds);
    if (!file || !m_run || buffer().name != name) // A run can finish while the dialog is open.
        return;
    m_bar->say(tr("Saving…"), Tone::Faint);
    m_source.saveBuffer(
        static_cast<std::size_t>(m_chooser->currentIndex()), *file,
        [this, shown = shortPathText(*file)](const std::string& remark) {
            m_bar->say(remark.empty() ? tr("Saved %1").arg(shown) : tr("Saved. %1").arg(toQt(remark)),
                       remark.empty() ? Tone::Good : Tone::Warning);
        },
        [this](const Error& failure) { m_bar->say(failure.what(), Tone::Danger); });
}

} // namespace kp::ui

#include "ui/playground/program/written_files_panel.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "ui/kit/code/code_view.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/kit/widgets/text_table.h"
#include "ui/model/program/program_session.h"
#include "ui/model/workspace/workspace.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QImageReader>
#include <QPainter>
#include <QPushButton>
#include <QSplitter>

namespace kp::ui {

class PicturePreview : public QWidget {
public:
    void display(QImage image) {
        m_image = std::move(image);
        setAccessibleDescription(QString("%1 × %2").arg(m_image.width()).arg(m_image.height()));
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QRect area({},
                   m_image.size().scaled(size().shrunkBy(padding(space::small, space::small)), Qt::KeepAspectRatio));
        area.moveCenter(rect().center());
        QPainter painter(this);
        painter.setRenderHint(QPainter::SmoothPixmapTransform, area.width() < m_image.width());
        painter.drawImage(area, m_image);
    }

private:
    QImage m_image;
};

namespace {

/// Null for anything else, and for a picture that would hold up the window.
QImage readSmallPicture(const WrittenFile& file) {
    constexpr std::uint64_t mostBytes = 16U << 20U;
    constexpr qint64 mostPixels = 16 << 20;
    const std::string ending = toLower(file.path.extension().native());
    if (file.bytes > mostBytes || !isAmong(ending, {".png", ".bmp", ".ppm", ".pgm", ".pbm"}))
        return {};
    QImageReader reader(pathText(file.path), ending.substr(1).c_str());
    reader.setAutoDetectImageFormat(false);
    return qint64{reader.size().width()} * reader.size().height() <= mostPixels ? reader.read() : QImage();
}

void copyWhole(const fs::path& from, const fs::path& to) {
    const OpenFile source(from);
    AtomicFile target(to);
    Bytes part;
    for (std::uint64_t offset = 0; offset < source.bytes(); offset += part.size()) {
        part.resize(std::min<std::uint64_t>(source.bytes() - offset, 1U << 20U));
        source.read(offset, part);
        target.write(part);
    }
    target.commit();
}

} // namespace

WrittenFilesPanel::WrittenFilesPanel(const ProgramSession& program)
    : m_program(program), m_model(new TextTable(this)), m_table(makeTable(tr("Written files"))),
      m_status(new Label({}, TextRole::Body, Tone::Muted)),
      m_text(new TextView(tr("File text"), CodeView::Syntax::Plain)), m_picture(new PicturePreview),
      m_previews(new QStackedWidget), m_noPreview(new Placeholder(m_previews, "file")) {
    m_model->display({{"File"}, {"Size", true}}, 0, {});
    m_table->setModel(m_model);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_picture->setAccessibleName(tr("File picture"));
    m_noPreview->setContentsMargins(0, space::small, 0, 0);
    m_previews->addWidget(m_text);
    m_previews->addWidget(m_picture);

    QPushButton* save = makeButton(tr("Save a copy…"), "save");
    QBoxLayout* bar = makeRow(nullptr, space::small, {space::medium, space::tiny, space::small, 0});
    bar->addWidget(m_status->elided(), 1);
    bar->addWidget(save);
    auto* list = new QWidget;
    QBoxLayout* column = makeColumn(list);
    column->addLayout(bar);
    column->addWidget(m_table, 1);
    makeColumn(this)->addWidget(makeSplitter(Qt::Horizontal, m_noPreview, list, {520, 400}));

    connect(save, &QPushButton::clicked, this, &WrittenFilesPanel::saveCopy);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &WrittenFilesPanel::showPreview);
    connect(&program, &ProgramSession::runStarted, this, &WrittenFilesPanel::showFiles);
    connect(&program, &ProgramSession::filesListed, this, &WrittenFilesPanel::showFiles);
}

const WrittenFile* WrittenFilesPanel::selected() const {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    const int row = m_table->currentIndex().row();
    return run && row >= 0 && row < std::ssize(run->files) ? &run->files[static_cast<std::size_t>(row)] : nullptr;
}

void WrittenFilesPanel::showFiles() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    if (!run || run->files.empty())
        return m_model->replaceRows(0, {});
    m_model->replaceRows(static_cast<int>(run->files.size()),
                         [files = run->files, folder = run->scratch->path()](int row) {
                             const WrittenFile& file = files.at(static_cast<std::size_t>(row));
                             return TextTable::Row{{pathText(file.path.lexically_relative(folder))},
                                                   {toQt(formatBytes(file.bytes)), Tone::Muted}};
                         });
    m_status->setTone(Tone::Muted);
    m_status->setText(tr("Kept until the next run"));
    selectOnly(*m_table, 0);
}

void WrittenFilesPanel::showPreview() {
    constexpr std::uint64_t mostTextBytes = 1U << 20U;
    const WrittenFile* file = selected();
    if (file == nullptr)
        return;
    m_noPreview->showContent();
    if (QImage image = readSmallPicture(*file); !image.isNull()) {
        m_picture->display(std::move(image));
        return m_previews->setCurrentWidget(m_picture);
    }
    try {
        Bytes start(std::min(file->bytes, mostTextBytes));
        OpenFile(file->path).read(0, start);
        if (start.empty() || std::ranges::count(start, 0) > 0)
            return m_noPreview->showNote(start.empty() ? tr("An empty file") : tr("Not text"),
                                         tr("Text and pictures are shown here."));
        m_text->displayFromTop(std::string(start.begin(), start.end()) +
                               (file->bytes > start.size() ? tr("\n[The rest is left out.]").toStdString() : ""));
        m_previews->setCurrentWidget(m_text);
    } catch (const Error& failure) {
        m_noPreview->showNote(tr("Not readable"), failure.what());
    }
}

void WrittenFilesPanel::saveCopy() {
    if (selected() == nullptr)
        return;
    // A live run can take this one's place while the dialog is open.
    const ShownProgram& run = m_program.lastRun().value();
    const std::shared_ptr<const ScratchFolder> kept = run.scratch;
    const fs::path file = selected()->path;
    const fs::path folder =
        run.request.sources.files.front() == untitledPath() ? homeFolder() : run.request.workingFolder;
    const std::optional<fs::path> target = chooseFileToSave(this, tr("Save a Copy"), folder / file.filename(), {});
    if (!target)
        return;
    try {
        copyWhole(file, *target);
        m_status->setTone(Tone::Good);
        m_status->setText(tr("Saved %1").arg(pathText(target->filename())));
    } catch (const Error& failure) {
        m_status->setTone(Tone::Danger);
        m_status->setText(failure.what());
    }
}

} // namespace kp::ui

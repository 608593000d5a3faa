#include "ui/model/examples.h"

#include "core/base/error.h"
#include "core/base/user_folders.h"
#include "core/project/project_file.h"
#include "ui/kit/qt_text.h"

#include <QDir>

namespace kp::ui {
namespace {

QDir resourceFolder(const QString& name = {}) {
    return {":/examples/" + name};
}

QByteArray contentsOf(const QFileInfo& resource) {
    QFile file(resource.filePath());
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// The source's first two lines are comments that hold the title and the description.
std::vector<Example> readExamples() {
    std::vector<Example> found;
    for (const QString& folder : resourceFolder().entryList(QDir::Dirs, QDir::Name)) {
        const QFileInfo source = resourceFolder(folder).entryInfoList({"*.cu"}).value(0);
        const QStringList lines = QString::fromUtf8(contentsOf(source)).split('\n');
        found.push_back({folder, lines.value(0).mid(2).trimmed(), lines.value(1).mid(2).trimmed()});
    }
    return found;
}

} // namespace

QString Example::picture() const {
    const QString file = ":/gallery/" + folder.section('_', 1) + ".png";
    return QFile::exists(file) ? file : QString();
}

fs::path Example::copyFolder() const {
    return absolutePath(dataFolder() / "examples" / toPath(folder.section('_', 1)));
}

const std::vector<Example>& examples() {
    static const std::vector<Example> all = readExamples();
    return all;
}

const Example* exampleOwning(const fs::path& file) {
    const auto found = std::find_if(examples().begin(), examples().end(),
                                    [&](const Example& each) { return each.copyFolder() == file.parent_path(); });
    return found != examples().end() ? &*found : nullptr;
}

fs::path copyExample(const Example& example, ExistingFiles existing) {
    std::error_code error;
    fs::create_directories(example.copyFolder(), error);
    if (error)
        throw systemFailure("Cannot make {}: {}.", example.copyFolder().string(), error.message());
    fs::path project;
    for (const QFileInfo& resource : resourceFolder(example.folder).entryInfoList(QDir::Files)) {
        const fs::path copy = example.copyFolder() / toPath(resource.fileName());
        if (existing == ExistingFiles::Replace || !fs::exists(copy, error))
            writeFileAtomically(copy, asBytes(contentsOf(resource).toStdString()));
        if (isProjectFile(copy))
            project = copy;
    }
    return project;
}

} // namespace kp::ui

#include "ui/kit/widgets/file_dialogs.h"

#include "ui/kit/qt_text.h"

#include <QFileDialog>

namespace kp::ui {
namespace {

QString filterOf(const FileKind& kind) {
    return QString("%1 (*.%2)").arg(kind.name, kind.endings.join(" *."));
}

std::optional<std::filesystem::path> ask(QFileDialog& dialog) {
    dialog.setViewMode(QFileDialog::List);
    if (dialog.exec() != QDialog::Accepted || dialog.selectedFiles().isEmpty())
        return std::nullopt;
    return toPath(dialog.selectedFiles().constFirst());
}

} // namespace

std::optional<std::filesystem::path> chooseFileToOpen(QWidget* parent, const std::filesystem::path& folder,
                                                      const FileKind& kind) {
    QFileDialog dialog(parent, QFileDialog::tr("Open"), pathText(folder));
    dialog.setFileMode(QFileDialog::ExistingFile);
    dialog.setNameFilters({filterOf(kind), QFileDialog::tr("All files (*)")});
    return ask(dialog);
}

std::optional<std::filesystem::path> chooseFolder(QWidget* parent, const QString& title) {
    QFileDialog dialog(parent, title, QDir::homePath());
    dialog.setFileMode(QFileDialog::Directory);
    dialog.setOption(QFileDialog::ShowDirsOnly);
    dialog.setFilter(dialog.filter() | QDir::Hidden);
    return ask(dialog);
}

std::optional<std::filesystem::path> chooseFileToSave(QWidget* parent, const QString& title,
                                                      const std::filesystem::path& suggestion,
                                                      const QList<FileKind>& kinds) {
    QFileDialog dialog(parent, title, pathText(suggestion.parent_path()));
    QStringList filters;
    std::transform(kinds.begin(), kinds.end(), std::back_inserter(filters), filterOf);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    if (!kinds.isEmpty()) {
        dialog.setNameFilters(filters);
        dialog.setDefaultSuffix(kinds.first().endings.first());
    }
    dialog.selectFile(pathText(suggestion.filename()));
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& filter) {
        dialog.setDefaultSuffix(kinds.value(filters.indexOf(filter), kinds.first()).endings.first());
    });
    return ask(dialog);
}

} // namespace kp::ui

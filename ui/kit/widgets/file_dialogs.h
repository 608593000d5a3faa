#pragma once

#include <QStringList>

#include <filesystem>
#include <optional>

class QWidget;

namespace kp::ui {

struct FileKind {
    QString name;
    QStringList endings; ///< Without their dots. The first is added to a name that has none.
};

std::optional<std::filesystem::path> chooseFileToOpen(QWidget* parent, const std::filesystem::path& folder,
                                                      const FileKind& kind);

std::optional<std::filesystem::path> chooseFolder(QWidget* parent, const QString& title);

/// Asks before a file would be replaced. Without `kinds`, it takes any name as it is.
std::optional<std::filesystem::path> chooseFileToSave(QWidget* parent, const QString& title,
                                                      const std::filesystem::path& suggestion,
                                                      const QList<FileKind>& kinds);

} // namespace kp::ui

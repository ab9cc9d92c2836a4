import Cue
import CueCommands

// The features are generic: they work for any model that has a remote.

protocol Model: Identifiable<Int>, Sendable {}

protocol Remote<Item>: Sendable {
  associatedtype Item: Model

  func all() async throws -> [Item]
  func item(_ id: Int) async throws -> Item
  func save(_ item: Item) async throws
  func delete(_ id: Int) async throws
}

struct List<Item: Model>: Command {
  typealias Output = [Item]
}

struct Detail<Item: Model>: Command {
  typealias Output = Item

  let id: Int
}

struct Update<Item: Model>: Command {
  typealias Output = Item

  let item: Item
}

struct Delete<Item: Model>: Command {
  typealias Output = Void

  let id: Int
}

/// Posted when an item has been updated or deleted.
struct Changed<Item: Model>: Fact {
  let id: Int
}

private actor Cache<Item: Model> {
  private(set) var items: IdentifiedList<Item> = []

  func change(_ change: @Sendable (inout IdentifiedList<Item>) throws -> Void) rethrows {
    try change(&items)
  }
}

extension CommandBus {
  /// Registers list, detail, update and delete for one model. Reads give the cached copy first, then the remote's.
  func registerFeatures<Item>(over remote: some Remote<Item>) throws {
    let cache: Cache<Item> = Cache()
    try register(List<Item>.self) { _, reporter in
      if case let cached = await cache.items, !cached.isEmpty { reporter.publish(Array(cached)) }
      let items: [Item] = try await remote.all()
      try await cache.change { $0 = try IdentifiedList(items) }
      return items
    }
    try register(Detail<Item>.self) { command, reporter in
      if let cached = await cache.items[id: command.id] { reporter.publish(cached) }
      let item: Item = try await remote.item(command.id)
      await cache.change { $0.upsert(item) }
      return item
    }
    try register(Update<Item>.self) { [weak self] command, _ in
      try await remote.save(command.item)
      await cache.change { $0.upsert(command.item) }
      self?.post(Changed<Item>(id: command.item.id))
      return command.item
    }
    try register(Delete<Item>.self) { [weak self] command, _ in
      try await remote.delete(command.id)
      await cache.change { $0.remove(id: command.id) }
      self?.post(Changed<Item>(id: command.id))
    }
  }
}

import Cue

struct Product: Equatable, Sendable {
  var id: Int
  var name: String
  var stock: Int
}

struct Customer: Equatable, Sendable {
  var name: String
}

protocol ShopService: Sendable {
  func product(_ id: Int) async throws -> Product
  func customer() async throws -> Customer
  /// Returns how many of the product the cart now holds.
  func add(_ product: Product, toCartOf customer: Customer) async throws -> Int
}

struct ShopError: Error, CustomStringConvertible {
  let description: String
}

enum Page: Equatable, Sendable {
  case start, loading
  case showing(Product)
  case added(Product, count: Int, for: Customer)
  case failed(String, Product?)

  var product: Product? {
    switch self {
    case .showing(let product), .added(let product, _, _): product
    case .failed(_, let product): product
    case .start, .loading: nil
    }
  }
}

enum PageEvent: Equatable {
  case show(Int)
  case addToCart
}

typealias PageReducer = AsyncReducer<Page, PageEvent>

extension PageReducer {
  init(service: some ShopService) {
    self.init(loading: .loading, recover: { page, error in .failed("\(error)", page.product) }) { page, event in
      switch event {
      case .show(let id):
        return .showing(try await service.product(id))
      case .addToCart:
        guard let id = page.product?.id else { throw ShopError(description: "no product is shown") }
        async let product: Product = service.product(id)
        async let customer: Customer = service.customer()
        return try await .added(product, count: service.add(product, toCartOf: customer), for: customer)
      }
    }
  }
}

import Cue
import ExampleSupport

actor SampleShop: ShopService {
  static let products: [Product] = [
    Product(id: 1, name: "Kettle", stock: 2), Product(id: 2, name: "Teapot", stock: 5),
    Product(id: 3, name: "Mug", stock: 0),
  ]

  private var cart: [Int: Int] = [:]

  func product(_ id: Int) throws -> Product {
    guard let product = Self.products.first(where: { $0.id == id }) else {
      throw ShopError(description: "there is no product \(id)")
    }
    return product
  }

  func customer() -> Customer { Customer(name: "guest") }

  func add(_ product: Product, toCartOf customer: Customer) throws -> Int {
    let count: Int = cart[product.id, default: 0] + 1
    guard count <= product.stock else { throw ShopError(description: "\(product.name) is out of stock") }
    cart[product.id] = count
    return count
  }
}

@main
struct Shop {
  @MainActor
  static func main() async {
    Console.refuseArguments(program: "Shop")
    let store: Store<Page, PageEvent> = Store(state: .start, interactor: PageReducer(service: SampleShop()))
    var recent: [Page] = []
    let view: SubscriptionToken = store.observe(keepingHistory: 9) { page, history in
      recent = history + [page]
      Console.say(render(page))
    }
    await Console.runShell([
      ShellCommand("list", "list the products") {
        for product in SampleShop.products { Console.say("\(product.id) \(product.name)") }
      },
      ShellCommand("show NUMBER", "show a product's page") { (text: String) in
        if let id = Int(text) { await store.dispatch(.show(id)) }
        return Int(text) != nil
      },
      ShellCommand("add", "add the product to the cart") { await store.dispatch(.addToCart) },
      ShellCommand("history", "show the last ten pages") { for page in recent { Console.say("  " + render(page)) } },
    ])
    view.cancel()
  }

  private static func render(_ page: Page) -> String {
    switch page {
    case .start: "Welcome to the shop."
    case .loading: "Loading…"
    case .showing(let product): "\(product.name): \(product.stock) in stock"
    case .added(let product, let count, let customer): "The cart of \(customer.name) has \(count) × \(product.name)."
    case .failed(let reason, _): "That failed: \(reason)."
    }
  }
}

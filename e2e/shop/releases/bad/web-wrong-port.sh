# nginx sends the API's requests to the cart's port.
values=(--set web.apiUpstream=shop-cart:3000)
